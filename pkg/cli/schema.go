package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema (recipe | site)",
		Short:     "Print the JSON Schema of a recipe or a site file",
		Long:      "Print a JSON Schema for editors. It comes from the types that read these files.",
		Example:   "  aicr schema recipe > recipe.schema.json",
		ValidArgs: []cobra.Completion{"recipe", "site"},
		RunE: func(command *cobra.Command, args []string) error {
			switch strings.Join(args, " ") {
			case "recipe":
				return printJSON(command, yamldoc.SchemaFor[recipe.Recipe]("aicr recipe"))
			case "site":
				return printJSON(command, yamldoc.SchemaFor[site.Site]("aicr site"))
			}
			return problem.New(problem.Position{}, "there is a schema for a recipe, and one for a site", "run aicr schema recipe, or aicr schema site")
		},
	}
}
