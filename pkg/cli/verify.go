package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func newVerify() *cobra.Command {
	w := walking{options: walk.Options{DetectUnstable: true}}
	var strict bool
	var format *string
	command := &cobra.Command{
		Use:   "verify DIR",
		Short: "Find what will go wrong in Argo CD",
		Long: `Render every Application and report what will fail, or is likely to. What could not be
read is a warning, not-checked.

Exits 1 on an error, and with --strict on a warning too.`,
		Example: `  aicr verify bundle
  aicr verify . --root bootstrap/root.yaml --strict --format json`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return w.withTree(command, args[0], func(tree *walk.Tree) error {
				report := verify.Run(command.Context(), tree)
				var err error
				if *format == "json" {
					err = printJSON(command, report)
				} else {
					err = printText(command, describeFindings(report))
				}
				if report.Errors > 0 || (strict && report.Warnings > 0) {
					return cmp.Or(err, errNo)
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning too")
	format = addFormat(command, "", "text", "json")
	w.addFlags(command)
	return command
}

func describeFindings(report verify.Report) string {
	var out strings.Builder
	for i, f := range report.Findings {
		if i == 0 || f.Cluster != report.Findings[i-1].Cluster {
			fmt.Fprintf(&out, "cluster %s\n", markup.Printable(f.Cluster))
		}
		fmt.Fprintf(&out, "  %s[%s] %s\n", f.Severity, f.Rule, markup.Printable(f.Application+": "+f.File))
		out.WriteString(markup.Wrap("    ", f.Message) + markup.Wrap("    ", "fix: "+f.Remedy))
	}
	fmt.Fprintf(&out, "%s: %s, %s", markup.Count(report.Applications, "Application"), markup.Count(report.Errors, "error"), markup.Count(report.Warnings, "warning"))
	if report.NotChecked > 0 {
		fmt.Fprintf(&out, ", %d not checked", report.NotChecked)
	}
	return out.String() + "\n"
}
