package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// diffing holds the flags of diff.
type diffing struct {
	walking
	base   string
	format *string
	failOn []string
	layout diff.Layout
}

func newDiff() *cobra.Command {
	d := diffing{walking: walking{options: walk.Options{Render: render.Options{Twice: true, KeepNodes: true}}}}
	command := &cobra.Command{
		Use:   "diff (OLD NEW | DIR --base GIT-REF)",
		Short: "Show what changes in each cluster, and what is dangerous about it",
		Long: `Compare the objects that OLD and NEW deploy, or those of DIR now and at a commit. A summary
comes first: versions, counts, restarts and hazards.

` + aboutDir + `

Exits 1 if objects differ or, with --fail-on, only if there is such a hazard. Exits 3 if an
Application fails to render or cannot be checked.`,
		Example: `  aicr diff old-bundle bundle
  aicr diff gitops --base origin/main --format markdown --fail-on any`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if err := d.check(command, args); err != nil {
				return err
			}
			return d.with(command, args, func(walker *walk.Walker, dirs []string) error { return d.run(command, walker, dirs) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&d.base, "base", "", "compare DIR with its own state at `GIT-REF`")
	flags.StringSliceVar(&d.failOn, "fail-on", nil, "exit 1 only for these `HAZARDS`: "+strings.Join(failOnNames(), ", "))
	complete(command, "fail-on", cobra.FixedCompletions(failOnNames(), cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&d.layout.Full, "full", false, "print everything: label-only changes, added objects, and Markdown of any length")
	d.format = addFormat(command, "", "text", "markdown", "json")
	d.addFlags(command)
	return command
}

func failOnNames() []string { return append(diff.HazardNames(), diff.AnyHazard) }

func (d *diffing) check(command *cobra.Command, args []string) error {
	var problems problem.List
	if (d.base == "") != (len(args) == 2) {
		problems.Add(problem.Position{}, "two things are needed to compare", "give OLD and NEW, or DIR and --base")
	}
	if d.base != "" && oci.IsLocation(args[0]) {
		problems.Add(problem.Flag("base"), "an artifact has no Git history", "give two references, OLD and NEW")
	}
	remedy := "use one or more of: " + strings.Join(failOnNames(), ", ")
	if command.Flags().Changed("fail-on") && len(d.failOn) == 0 {
		problems.Add(problem.Flag("fail-on"), "names no hazard", remedy)
	}
	for i, name := range d.failOn {
		if d.failOn[i] = strings.TrimSpace(name); !slices.Contains(failOnNames(), d.failOn[i]) {
			problems.Add(problem.Flag("fail-on"), strconv.Quote(name)+" is no hazard", remedy)
		}
	}
	return problems.Err()
}

func (d *diffing) run(command *cobra.Command, walker *walk.Walker, dirs []string) error {
	current, err := checkout.Open(command.Context(), dirs[len(dirs)-1], deployers.Formats(), d.roots...)
	if err != nil {
		return err
	}
	defer current.Close()
	old, err := d.openOld(command.Context(), dirs[0])
	if err != nil {
		return err
	}
	defer old.Close()
	changes, err := walker.WalkChanges(command.Context(), old, current)
	if err != nil {
		return err
	}
	tell(command, "note", changes.After.Assumptions)
	report, err := diff.Compare(command.Context(), changes.Before, changes.After, changes.Skewed)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.print(command, report), incomplete(slices.Concat(changes.Before.Units, changes.After.Units))); err != nil {
		return err
	}
	if report.Has(d.failOn) || (len(d.failOn) == 0 && len(report.Changes) > 0) {
		return errNo
	}
	return nil
}

func (d *diffing) openOld(ctx context.Context, dir string) (*checkout.Checkout, error) {
	if d.base != "" {
		return checkout.OpenAt(ctx, dir, d.base, deployers.Formats(), d.roots...)
	}
	return checkout.Open(ctx, dir, deployers.Formats(), d.roots...)
}

func (d *diffing) print(command *cobra.Command, report *diff.Report) error {
	switch *d.format {
	case "json":
		return printReportJSON(command, report)
	case "markdown":
		return printReport(command, d.layout.Markdown(report))
	}
	return printReport(command, d.layout.Text(report))
}
