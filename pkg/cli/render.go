package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/inspect"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func newRender() *cobra.Command {
	var w walking
	var outputDir string
	command := &cobra.Command{
		Use:   "render [DIR] [APPLICATION...]",
		Short: "Print the objects that will be deployed",
		Long: `Print the objects of every Application, or of those named, without the labels and
annotations by which the deployer tracks them. Secrets are printed as they are.

` + aboutDir + `

Exits 3 if an Application fails to render or cannot be checked; the rest is still printed.`,
		Example: `  aicr render bundle gpu-operator
  aicr render bundle -o rendered --helm-binary helm`,
		RunE: func(command *cobra.Command, args []string) error {
			w.options.Only = args[1:]
			return w.withTree(command, args[0], func(tree *model.Tree) error {
				units, err := inspect.Select(tree, args[1:])
				if err != nil {
					return err
				}
				if outputDir == "" {
					return cmp.Or(inspect.WriteYAML(command.OutOrStdout(), units), incomplete(units))
				}
				if err := git.CheckLinks(command.Context(), outputDir); err != nil {
					return err
				}
				return cmp.Or(inspect.WriteObjects(outputDir, units), incomplete(units))
			})
		},
	}
	command.Flags().StringVarP(&outputDir, "output", "o", "", "write <application>.yaml files to `DIR`, which must be empty or hold only such files")
	w.addFlags(command, leadingFolder)
	return command
}
