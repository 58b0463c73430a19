package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// dryRun makes the bundle without writing it. CI does that on anyone's branch, so neither its result nor its error has anything
// of a file that no commit holds. A new file whose name may come from there is counted as unnamed.
func (b *bundling) dryRun(ctx context.Context) (result *bundler.Result, unnamed int, err error) {
	options, file := b.options, b.file
	outside, isDiscreet := file.taken.Outside(ctx, file.typed)
	if isDiscreet {
		options.Fetch.Progress = nil
	}
	result, err = bundler.Bundle(ctx, options)
	reason := "since they may quote what " + outside.At.String() + " names outside the repository"
	remedy := "if you trust this branch, run aicr bundle --check, and repeat that setting as --" + outside.Flag()
	switch {
	case err != nil && isDiscreet && problem.Is(err):
		return nil, 0, problem.New(problem.Position{}, "the input has problems, whose messages are withheld "+reason, remedy)
	case err != nil && isDiscreet:
		return nil, 0, problem.Advise(errors.New("the run has failed, and its messages are withheld "+reason), remedy)
	case err != nil:
		return nil, 0, input.Withhold(ctx, err, input.Ignored, "if you trust this branch, run aicr bundle without --check")
	case !isDiscreet:
		return result, 0, nil
	case len(result.Warnings) > 0:
		result.Warnings = []string{"messages are withheld (" + markup.Count(len(result.Warnings), "warning") + "), " + reason + "; " + remedy}
	}
	all := len(result.Written)
	result.Written = slices.DeleteFunc(result.Written, func(name string) bool {
		_, err := os.Lstat(filepath.Join(options.OutputDir, name))
		return err != nil
	})
	return result, all - len(result.Written), nil
}

// check is bundle --check.
func (b *bundling) check(ctx context.Context, command *cobra.Command) error {
	result, unnamed, err := b.dryRun(ctx)
	if err != nil {
		return err
	}
	tell(command, "warning", result.Warnings)
	dir := cmp.Or(b.options.OutputDir, ".")
	if len(result.Written)+len(result.Removed)+unnamed == 0 {
		return printText(command, dir+" is up to date.\n")
	}
	var out strings.Builder
	for _, name := range result.Written {
		out.WriteString("would write   " + name + "\n")
	}
	if unnamed > 0 {
		out.WriteString("would write   " + markup.Count(unnamed, "new file") + "\n")
	}
	for _, name := range result.Removed {
		out.WriteString("would remove  " + name + "\n")
	}
	return cmp.Or(printReport(command, out.String()+dir+" is out of date.\n"), errNo)
}
