package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func newRender() *cobra.Command {
	w := walking{options: walk.Options{Outlines: true}}
	var outputDir string
	command := &cobra.Command{
		Use:   "render DIR [APPLICATION...]",
		Short: "Print the objects that will be deployed",
		Long: `Print the objects of every Application, or of those named, without the labels and
annotations by which the deployer tracks them. Secrets are printed as they are.

` + aboutDir + `

Exits 3 if an Application fails to render or cannot be checked; the rest is still printed.`,
		Example: `  aicr render bundle gpu-operator
  aicr render bundle -o rendered --helm-binary helm`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			w.options.Only = args[1:]
			return w.withTree(command, args[0], func(tree *walk.Tree) error {
				apps, err := selectApps(tree, args[1:])
				if err != nil {
					return err
				}
				if outputDir == "" {
					return cmp.Or(walk.WriteYAML(command.OutOrStdout(), apps), incomplete(apps))
				}
				if err := git.CheckLinks(command.Context(), outputDir); err != nil {
					return err
				}
				return cmp.Or(walk.WriteObjects(outputDir, apps), incomplete(apps))
			})
		},
	}
	command.Flags().StringVarP(&outputDir, "output", "o", "", "write <application>.yaml files to `DIR`, which must be empty or hold only such files")
	w.addFlags(command)
	return command
}

func selectApps(tree *walk.Tree, names []string) ([]*walk.App, error) {
	var known []string
	for _, app := range tree.Apps {
		known = append(known, app.Name)
	}
	var problems problem.List
	for _, name := range names {
		if slices.ContainsFunc(tree.Apps, func(app *walk.App) bool { return app.IsCalled(name) }) {
			continue
		}
		_, isTypo := problem.Nearest(name, known)
		if err := walk.Incomplete(tree.Unfinished()); err != nil && !isTypo {
			return nil, fmt.Errorf("%w\nthe Application %q is not in the rest of the tree", err, name)
		}
		problems.Add(problem.Position{}, fmt.Sprintf("unknown Application %q", name), problem.Suggest(name, known))
	}
	return slices.DeleteFunc(slices.Clone(tree.Apps), func(app *walk.App) bool { return len(names) > 0 && !slices.ContainsFunc(names, app.IsCalled) }), problems.Err()
}
