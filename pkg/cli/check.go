package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// checkBundle is bundle --check, which CI runs on anyone's branch. So it prints nothing of a file that no commit holds.
func checkBundle(command *cobra.Command, options bundler.Options, file *settingsFile) error {
	ctx, dir := command.Context(), cmp.Or(options.OutputDir, ".")
	outside, isDiscreet := file.taken.Outside(ctx, file.typed)
	if isDiscreet {
		options.Fetch.Progress = nil
	}
	result, err := bundler.Bundle(ctx, options)
	// Any message may quote what came from outside, and so may the name of a new file.
	reason := "since they may quote what " + outside.At.String() + " names outside the repository"
	remedy := "if you trust this branch, repeat that setting as --" + outside.Flag()
	switch {
	case err != nil && isDiscreet && problem.Is(err):
		return problem.New(problem.Position{}, "the input has problems, whose messages are withheld "+reason, remedy)
	case err != nil && isDiscreet:
		return problem.Advise(errors.New("the run has failed, and its messages are withheld "+reason), remedy)
	case err != nil:
		return input.Withhold(ctx, err, input.Ignored, "if you trust this branch, run without --check")
	case isDiscreet && len(result.Warnings) > 0:
		result.Warnings = []string{"messages are withheld (" + markup.Count(len(result.Warnings), "warning") + "), " + reason + "; " + remedy}
	}
	tell(command, "warning", result.Warnings)
	if len(result.Written)+len(result.Removed) == 0 {
		return printText(command, dir+" is up to date.\n")
	}
	var out strings.Builder
	unnamed := 0
	for _, name := range result.Written {
		if _, err := os.Lstat(filepath.Join(dir, name)); isDiscreet && err != nil {
			unnamed++
		} else {
			out.WriteString("would write   " + name + "\n")
		}
	}
	if unnamed > 0 {
		out.WriteString("would write   " + markup.Count(unnamed, "new file") + "\n")
	}
	for _, name := range result.Removed {
		out.WriteString("would remove  " + name + "\n")
	}
	return cmp.Or(printReport(command, out.String()+dir+" is out of date.\n"), errNo)
}
