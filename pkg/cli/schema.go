package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/site"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema (recipe | site)",
		Short:     "Print the JSON Schema of a recipe or a site file",
		Long:      "Print a JSON Schema for editors. It comes from the types that read these files.",
		Example:   "  aicr schema recipe > recipe.schema.json",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []cobra.Completion{"recipe", "site"},
		RunE: func(command *cobra.Command, args []string) error {
			if args[0] == "site" {
				return printJSON(command, yamldoc.SchemaFor[site.Site]("aicr site"))
			}
			return printJSON(command, yamldoc.SchemaFor[recipe.Recipe]("aicr recipe"))
		},
	}
}
