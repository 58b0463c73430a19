package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema (recipe | site | config)",
		Short:     "Print the JSON Schema of a recipe, a site file or a settings file",
		Long:      "Print the JSON Schema of a recipe, a site file or a settings file (config), for editors.",
		Example:   "  aicr schema recipe > recipe.schema.json",
		ValidArgs: []cobra.Completion{"recipe", "site", "config"},
		RunE: func(command *cobra.Command, args []string) error {
			switch strings.Join(args, " ") {
			case "recipe":
				return printJSON(command, yamldoc.SchemaFor[recipe.Recipe]("aicr recipe"))
			case "site":
				return printJSON(command, yamldoc.SchemaFor[site.Site]("aicr site"))
			case "config":
				return printJSON(command, settings.Schema(func(section settings.Section, name string) string {
					reader, _, _ := command.Root().Find([]string{string(section)}) // a section is named after its command
					if flag := reader.Flags().Lookup(name); flag != nil {
						_, usage := pflag.UnquoteUsage(flag)
						return usage
					}
					return ""
				}))
			}
			return problem.New(problem.Position{}, "there are schemas for a recipe, a site and a settings file", "run aicr schema recipe, aicr schema site or aicr schema config")
		},
	}
}
