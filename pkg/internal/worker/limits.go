package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	// DefaultTimeout is that of Argo CD's repo-server.
	DefaultTimeout = 90 * time.Second

	maxMemory = 2e9
	// patience is how long a render may take before it is named.
	patience = 10 * time.Second
	// sampling is how often memory is looked at.
	sampling = 10 * time.Millisecond
)

// ErrStopped is in the error of a render that was cut short. That says nothing
// of what it would have given, so no command goes on without it.
var ErrStopped = errors.New("stopped rendering")

var errMemory = fmt.Errorf("it takes more than the limit of %.0f GB of memory", maxMemory/1e9)

// watch is how the renders under a context are timed and spoken of.
type watch struct {
	subject           string
	timeout, patience time.Duration
	progress          io.Writer
	// abandon ends the contexts of Together.
	abandon func(cause error)
}

type watchKey struct{}

func watchOf(ctx context.Context) watch {
	if w, ok := ctx.Value(watchKey{}).(watch); ok {
		return w
	}
	return watch{subject: "a source", timeout: DefaultTimeout, patience: patience, abandon: func(error) {}}
}

// WithTimeout gives each render under ctx that long, or for 0 DefaultTimeout.
// Slow ones are named on progress, which may be nil.
func WithTimeout(ctx context.Context, timeout time.Duration, progress io.Writer) context.Context {
	w := watchOf(ctx)
	w.timeout, w.progress = cmp.Or(timeout, DefaultTimeout), progress
	return context.WithValue(ctx, watchKey{}, w)
}

// Timeout returns how long each render under ctx may take.
func Timeout(ctx context.Context) time.Duration { return watchOf(ctx).timeout }

// For names the Application or component that the renders under ctx are for.
func For(ctx context.Context, subject string) context.Context {
	w := watchOf(ctx)
	w.subject = subject
	return context.WithValue(ctx, watchKey{}, w)
}

// Together returns a context that ends as soon as a render under it is stopped,
// with that error as its cause. The caller must release it.
func Together(ctx context.Context) (joint context.Context, release func()) {
	w := watchOf(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	outer := w.abandon
	w.abandon = func(cause error) {
		cancel(cause)
		outer(cause)
	}
	return context.WithValue(ctx, watchKey{}, w), func() { cancel(nil) }
}

// Stopped gives up a render under ctx for reason, and returns its error.
func Stopped(ctx context.Context, reason error) error {
	return giveUp(ctx, watchOf(ctx).stopped(reason, "check its loops, and the values that they run over"))
}

func giveUp(ctx context.Context, err error) error {
	watchOf(ctx).abandon(err)
	return err
}

func (w watch) stopped(reason error, remedy string) error {
	return problem.Advise(fmt.Errorf("%w %s: %w", ErrStopped, w.subject, reason), remedy)
}

// startClock returns a context that ends, with the reason as its cause, when the render's time is up.
func startClock(ctx context.Context) (timed context.Context, stop func()) {
	w := watchOf(ctx)
	timed, cancel := context.WithTimeoutCause(ctx, w.timeout, w.stopped(fmt.Errorf("it takes more than the limit of %g s", w.timeout.Seconds()),
		"check its loops; if it needs the time, raise --render-timeout, and ARGOCD_EXEC_TIMEOUT on Argo CD's repo-server"))
	notice := time.AfterFunc(w.patience, func() {
		if w.progress != nil {
			fmt.Fprintf(w.progress, "still rendering %s after %g s; the limit is %g s\n", w.subject, w.patience.Seconds(), w.timeout.Seconds())
		}
	})
	return timed, func() {
		notice.Stop()
		cancel()
	}
}
