// Package cli is aicr's command line: flags in, text out.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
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

	err := execute(ctx)
	problems, isBadInput := errors.AsType[problem.List](err)
	_, isFailure := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return exitNo
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return exitInterrupted
	case isBadInput:
		for _, p := range problems {
			fmt.Fprintln(os.Stderr, "error:", p)
		}
		if len(problems) > 1 {
			fmt.Fprintln(os.Stderr, markup.Count(len(problems), "problem"))
		}
		return exitBadInput
	case isFailure:
		for line := range strings.Lines(err.Error() + "\n") {
			if !strings.HasPrefix(line, " ") {
				line = "error: " + line
			}
			fmt.Fprint(os.Stderr, line)
		}
		return exitFailure
	}
	fmt.Fprintln(os.Stderr, "error:", strings.TrimSpace(err.Error()))
	return exitBadInput
}

// execute does not wait long for an interrupted command: nothing can stop a
// template that is running, and writing is safe to cut off.
func execute(ctx context.Context) error {
	const grace = 2 * time.Second
	done := make(chan error, 1)
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { done <- ctx.Err() }) })
	go func() { done <- withStrictBuiltIns(newRoot()).ExecuteContext(ctx) }()
	return <-done
}

// failure is the error of a command that ran, as opposed to cobra's about the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "aicr",
		Short: "Turn recipes for GPU Kubernetes clusters into GitOps bundles",
		Long: `aicr turns a recipe into a bundle of numbered folders that Argo CD or Helm deploys
in order, and shows what will reach each cluster before you push.

Exit codes:
  0    success
  1    the answer is no: a bundle is out of date, has findings, or differs
  2    bad input; nothing was written
  3    something could not be fetched, rendered or written
  130  interrupted`,
		Example: `  aicr init
  aicr bundle -r recipe.yaml -d argocd --repo https://git.example.com/gitops.git -o bundle
  aicr verify bundle`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newBundle(), newRecipe(), newInit(), newExplain(), newSchema(), newInspect(), newRender(), newVerify(), newDiff(), newImages())
	for _, command := range root.Commands() {
		run := command.RunE
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := run(command, args); err != nil {
				return failure{err}
			}
			return nil
		}
		command.Flags().SortFlags = false
		completePaths(command)
	}
	return root
}

// withStrictBuiltIns makes cobra's own commands fail on an unknown word, which they answer with help and exit 0.
func withStrictBuiltIns(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() } // only then does cobra check Args
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
	return root
}

// release is set by make dist.
var release string //nolint:gochecknoglobals // only the linker writes it

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func printJSON[T any](command *cobra.Command, document T) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func printText(command *cobra.Command, text string) error {
	_, err := io.WriteString(command.OutOrStdout(), text)
	return err
}

// tell writes messages, each after a label such as "warning".
func tell(command *cobra.Command, label string, messages []string) {
	for _, message := range messages {
		fmt.Fprintf(command.ErrOrStderr(), "%s: %s\n", label, markup.Printable(message))
	}
}
