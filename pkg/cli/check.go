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
		return withoutPrivateText(ctx, err)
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

// withoutPrivateText rewords the problems at a line of a file that Git ignores, or of one in .git.
func withoutPrivateText(ctx context.Context, err error) error {
	problems, isBadInput := errors.AsType[problem.List](err)
	if !isBadInput {
		return err
	}
	var files []string
	for _, p := range problems {
		if p.At.Line > 0 {
			files = append(files, p.At.File)
		}
	}
	ignored, err := input.Ignored(ctx, files)
	if err != nil {
		return err
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if p.At.Line > 0 && (ignored[p.At.File] || input.IsInGitDir(p.At.File)) {
			problems[i].Message, problems[i].Remedy = "has a problem, whose message is withheld since no commit holds this file", "if you trust this branch, run without --check"
		}
	}
	return problems.Err()
}
