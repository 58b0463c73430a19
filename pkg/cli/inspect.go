package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/inspect"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func newInspect() *cobra.Command {
	var w walking
	var format *string
	command := &cobra.Command{
		Use:   "inspect [DIR]",
		Short: "Show each Application, its sources and its cluster",
		Long: `Show the Applications from the root down: what each reads, where it deploys and how it
syncs. Then list the folders that no Application selects.

` + aboutDir,
		Example: `  aicr inspect bundle
  aicr inspect .
  aicr inspect . --root bootstrap/root.yaml --format mermaid`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return w.withTree(command, args[0], func(tree *model.Tree) error { return printTree(command, tree, *format) })
		},
	}
	format = addFormat(command, "", "table", "json", "mermaid")
	w.addFlags(command, lastArgument)
	return command
}

func printTree(command *cobra.Command, tree *model.Tree, format string) error {
	rows, unselected := inspect.Rows(tree), inspect.Unselected(tree)
	switch format {
	case "json":
		return printReportJSON(command, struct {
			Applications []overview.Row `json:"applications"`
			Unselected   []string       `json:"unselected"`
		}{rows, unselected})
	case "mermaid":
		for _, row := range rows {
			tell(command, row.Name, row.Remarks)
		}
		return printReport(command, overview.Mermaid(rows))
	}
	lines := []string{overview.Table(rows)}
	if len(unselected) > 0 {
		lines = append(lines, "\nFolders that nothing selects:\n")
	}
	for _, dir := range unselected {
		lines = append(lines, "  "+markup.Printable(dir)+"\n")
	}
	if coverage := model.Coverage(tree.InScope()); coverage != "" {
		lines = append(lines, "\n"+coverage+"\n")
	}
	return printReport(command, strings.Join(lines, ""))
}
