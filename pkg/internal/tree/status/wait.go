package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	pollInterval = 2 * time.Second
	// longestRefusal is how long a 401, a 403 or a failing login may last. An API server that restarts
	// refuses for a while, and so do a token that is being renewed and a role that is being replaced.
	longestRefusal = 30 * time.Second
)

// Wait looks at the cluster until all is done or, unless it is 0, timeout has
// passed, and returns the last report. It tells progress each line of news.
//
// Once the cluster has answered, an outage does not end the wait, since a
// roll-out may well restart what lies between us and the API server.
func Wait(ctx context.Context, bundle *Bundle, cluster *Cluster, timeout time.Duration, progress func(string)) (Report, error) {
	var warnings []string
	return watch{timeout: timeout, progress: progress, look: func(ctx context.Context, withSetup bool) (Report, error) {
		return look(ctx, bundle, cluster, func(ctx context.Context, bundle *Bundle, cluster *Cluster, live liveApps) []string {
			if withSetup {
				warnings = checkSetup(ctx, bundle, cluster, live)
			}
			return warnings
		})
	}}.run(ctx)
}

type watch struct {
	timeout  time.Duration
	progress func(string)
	// look checks Argo CD's setup anew only if asked, since that takes large reads.
	look func(ctx context.Context, withSetup bool) (Report, error)
}

// limit ends ctx when the timeout, if any, has passed, but no sooner than after least.
func (w watch) limit(ctx context.Context, least time.Duration) (context.Context, context.CancelFunc) {
	if w.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, max(w.timeout, least), fmt.Errorf("no answer within the --timeout of %s", w.timeout))
}

func (w watch) run(parent context.Context) (Report, error) {
	ctx, cancel := w.limit(parent, 0)
	defer cancel()
	// However short the timeout, there should be something to report.
	first, cancelFirst := w.limit(parent, pollInterval)
	defer cancelFirst()
	report, err := w.look(first, true)
	if err != nil && errors.Is(first.Err(), context.DeadlineExceeded) {
		err = problem.Advise(fmt.Errorf("the cluster, or the login to it, gave no answer within the --timeout of %s", w.timeout), "check that kubectl reaches it, or allow more time")
	}
	if err != nil || report.Done {
		return report, err
	}
	for _, warning := range report.Warnings {
		w.progress("warning: " + warning)
	}
	if report, err = w.follow(ctx, report); parent.Err() != nil {
		return report, parent.Err()
	} else if !report.Done && ctx.Err() != nil {
		w.progress(fmt.Sprintf("gave up after %s", w.timeout))
	}
	return report, err
}

// follow returns the last report, and the error of the last look that came to its end.
func (w watch) follow(ctx context.Context, report Report) (_ Report, err error) {
	var told []string
	var firstRefused time.Time
	seen := time.Now()
	for !report.Done {
		lines := news(report, err)
		for _, line := range lines {
			if !slices.Contains(told, line) {
				w.progress(line)
			}
		}
		told = lines
		select {
		case <-ctx.Done():
			return report, err
		case <-time.After(pollInterval):
		}
		next, nextErr := w.poll(ctx)
		// A look that was cut short may lack its causes, so a whole one is better, unless the roll-out is done.
		if ctx.Err() != nil && (nextErr != nil || (err == nil && !next.Done)) {
			report.Warnings = append(report.Warnings, fmt.Sprintf("this is the state of %s ago, since the last look had no answer yet", time.Since(seen).Round(time.Second)))
			return report, err
		}
		if !apiclient.IsRefusal(err) {
			firstRefused = time.Now()
		}
		if err = nextErr; err == nil {
			report, seen = next, time.Now()
		} else if apiclient.IsRefusal(err) && time.Since(firstRefused) >= longestRefusal {
			break
		}
	}
	return report, err
}

// poll checks the setup when the wait is about to end, so that the last report has fresh warnings.
func (w watch) poll(ctx context.Context) (Report, error) {
	deadline, hasDeadline := ctx.Deadline()
	isLate := hasDeadline && time.Until(deadline) < 2*pollInterval
	report, err := w.look(ctx, isLate)
	if err != nil || !report.Done || isLate {
		return report, err
	}
	if fresh, err := w.look(ctx, true); err == nil || ctx.Err() == nil {
		return fresh, err
	}
	return report, nil
}

func news(report Report, err error) []string {
	switch {
	case errors.Is(err, apiclient.ErrLogin):
		return []string{fmt.Sprintf("the login fails; trying again for %s", longestRefusal)}
	case apiclient.IsRefusal(err):
		return []string{fmt.Sprintf("the cluster refuses the read; trying again for %s", longestRefusal)}
	case err != nil:
		return []string{"the cluster does not answer; trying again"}
	}
	return report.progress()
}
