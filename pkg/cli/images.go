package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/images"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func newImages() *cobra.Command {
	var w walking
	var format *string
	var nodeOS []string
	command := &cobra.Command{
		Use:   "images [DIR]",
		Short: "List the container images that will run",
		Long: `List each image with the Applications that use it. --format plain prints only the images.

` + aboutDir + `

Exits 3 if an Application fails to render or cannot be checked; the rest is still listed.`,
		Example: `  aicr images bundle
  aicr images bundle --format plain > images.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return w.withTree(command, args[0], func(tree *model.Tree) error {
				listing, err := images.Find(tree, nodeOS)
				if err != nil {
					return err
				}
				for _, unread := range listing.Unread {
					tell(command, "warning", []string{unread.String()})
				}
				return cmp.Or(printImages(command, listing, *format), incomplete(tree.InScope()))
			})
		},
	}
	format = addFormat(command, "", "table", "plain", "json")
	addNodeOS(command.Flags(), &nodeOS)
	w.addFlags(command, lastArgument)
	return command
}

func addNodeOS(flags *pflag.FlagSet, systems *[]string) {
	flags.StringSliceVar(systems, "node-os", nil, "the GPU nodes' `OS` as in a driver's tag, like ubuntu24.04 (default what the bundle records)")
}

func printImages(command *cobra.Command, listing images.Listing, format string) error {
	uses := listing.Images
	switch format {
	case "json":
		return printReportJSON(command, listing)
	case "plain":
		lines := make([]string, len(uses))
		for i, use := range uses {
			lines[i] = use.Image + "\n"
		}
		slices.Sort(lines)
		return printReport(command, strings.Join(slices.Compact(lines), ""))
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, use := range uses {
		if uses[0].Cluster != uses[len(uses)-1].Cluster && (i == 0 || use.Cluster != uses[i-1].Cluster) {
			fmt.Fprintf(table, "# cluster %s\n", markup.Printable(use.Cluster))
		}
		// One image with a digest would otherwise push every line past the screen's edge.
		const widestAligned, gap = 72, "  "
		separator := "\t"
		if len(use.Image) > widestAligned {
			separator = gap
		}
		fmt.Fprintln(table, use.Image+separator+markup.Printable(strings.Join(use.Applications, ",")))
	}
	return cmp.Or(table.Flush(), printReport(command, text.String()))
}
