package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func newDiff() *cobra.Command {
	w := walking{options: walk.Options{DetectUnstable: true}}
	var base string
	var format *string
	command := &cobra.Command{
		Use:   "diff (OLD NEW | DIR --base GIT-REF)",
		Short: "Show what changes in each cluster, object by object",
		Long: `Compare the objects that two bundles or checkouts deploy. Renumbering and vendoring
alone change none. Secret data, and fields that differ from render to render, are masked.

Exits 1 if they differ, and 3 if an Application fails to render or cannot be checked.`,
		Example: `  aicr diff old-bundle bundle
  aicr diff gitops --base origin/main --format markdown`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if (base == "") != (len(args) == 2) {
				return problem.New(problem.Position{}, "two things are needed to compare", "give OLD and NEW, or DIR and --base")
			}
			return w.with(command, func(walker *walk.Walker) error {
				trees, err := w.walkBoth(command, walker, args, base)
				if err != nil {
					return err
				}
				return printChanges(command, trees[0], trees[1], *format)
			})
		},
	}
	command.Flags().StringVar(&base, "base", "", "compare DIR with its own state at `GIT-REF`")
	format = addFormat(command, "", "text", "markdown")
	w.addFlags(command)
	return command
}

// walkBoth returns the old tree, which is empty if its root did not exist at base, and the new one.
func (w *walking) walkBoth(command *cobra.Command, walker *walk.Walker, dirs []string, base string) (trees [2]*walk.Tree, err error) {
	scratch, err := os.MkdirTemp("", "aicr-base-")
	if err != nil {
		return trees, err
	}
	defer os.RemoveAll(scratch)
	for _, i := range []int{1, 0} {
		var checkout *walk.Checkout
		if i == 0 && base != "" {
			checkout, err = walk.OpenAt(command.Context(), dirs[0], w.rootFile, base, scratch)
		} else {
			checkout, err = walk.Open(dirs[min(i, len(dirs)-1)], w.rootFile)
		}
		if trees[i] = new(walk.Tree); checkout != nil {
			trees[i], err = walker.Walk(command.Context(), checkout)
			checkout.Close()
		}
		if err != nil {
			return trees, err
		}
	}
	return trees, nil
}

func printChanges(command *cobra.Command, before, after *walk.Tree, format string) error {
	changes, err := diff.Compare(before, after)
	if err != nil {
		return err
	}
	gaps := incomplete(slices.Concat(before.Apps, after.Apps))
	text := diff.Text(changes)
	if format == "markdown" {
		text = diff.Markdown(changes)
	}
	switch {
	case gaps != nil && format == "markdown":
		return cmp.Or(printText(command, text+"**Not compared:**\n\n"+markup.Block("text", gaps.Error()+"\n")), gaps)
	case gaps != nil:
		return cmp.Or(printText(command, text), gaps)
	case len(changes) > 0:
		return cmp.Or(printText(command, text), errNo)
	}
	return printText(command, "No object changes.\n")
}
