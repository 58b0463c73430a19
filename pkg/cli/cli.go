// Package cli is aicr's command line: flags in, text out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

const (
	exitNo          = 1
	exitBadInput    = 2
	exitFailure     = 3
	exitInterrupted = 130
)

// errNo ends a command whose answer, already printed, is no: out of date,
// findings or differences.
var errNo = errors.New("the answer is no")

// Main runs the process's command line and returns its exit code.
func Main() int {
	// Helm's libraries log through the standard logger, values included.
	log.SetOutput(io.Discard)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	limitMemory()
	redact.Start()
	noteStraySettings(os.Args[1:])
	defer worker.Dismiss()

	err := execute(ctx)
	problems, isBadInput := errors.AsType[problem.List](err)
	_, isFailure := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return exitNo
	case ctx.Err() != nil:
		fmt.Fprintln(messages{}, "interrupted")
		return exitInterrupted
	case isBadInput:
		for _, p := range problems {
			fmt.Fprintln(messages{}, "error:", p)
		}
		if len(problems) > 1 {
			fmt.Fprintln(messages{}, markup.Count(len(problems), "problem"))
		}
		return exitBadInput
	case isFailure:
		for line := range strings.Lines(redact.Text(err.Error()) + "\n") {
			if !strings.HasPrefix(line, " ") {
				line = "error: " + line
			}
			fmt.Fprint(messages{}, line)
		}
		return exitFailure
	}
	fmt.Fprintln(messages{}, "error:", strings.TrimSpace(err.Error()))
	return exitBadInput
}

// execute does not wait long for an interrupted command: not every step
// heeds its context, and writing is safe to cut off.
func execute(ctx context.Context) error {
	const grace = 2 * time.Second
	done := make(chan error, 1)
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { done <- ctx.Err() }) })
	root := withStrictBuiltIns(newRoot())
	root.SetErr(messages{})
	go func() { done <- root.ExecuteContext(ctx) }()
	return <-done
}

// failure is the error of a command that ran, as opposed to cobra's about the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }
