package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// diffing holds the flags of diff.
type diffing struct {
	*comparing
	format *string
	failOn []string
}

func newDiff() *cobra.Command {
	d := diffing{comparing: newComparing()}
	command := &cobra.Command{
		Use:   "diff (OLD NEW | [DIR] --base GIT-REF)",
		Short: "Show what changes in each cluster, and what is dangerous about it",
		Long: `Compare the objects that OLD and NEW deploy, or those of DIR now and at a commit. A summary
comes first: versions, counts, restarts and hazards.

` + aboutDir + `

Exits 1 if objects differ or, with --fail-on, only if there is such a hazard and it is not
accepted. Exits 3 if the change touches an Application that fails to render or cannot be checked.`,
		Example: `  aicr diff old-bundle bundle
  aicr diff gitops --base origin/main --format markdown --fail-on any`,
		Args: cobra.MaximumNArgs(2),
		RunE: d.run,
	}
	d.addFlags(command)
	command.Flags().StringSliceVar(&d.failOn, "fail-on", nil, "exit 1 only for these `HAZARDS`: "+strings.Join(failOnNames(), ", "))
	complete(command, "fail-on", cobra.FixedCompletions(failOnNames(), cobra.ShellCompDirectiveNoFileComp))
	d.format = addFormat(command, "", "text", "markdown", "json")
	return command
}

func failOnNames() []string { return append(diff.HazardNames(), diff.AnyHazard) }

func (d *diffing) checkFlags(command *cobra.Command, args []string) error {
	var problems problem.List
	if (d.base == "") != (len(args) == 2) {
		problems.Add(problem.Position{}, "two things are needed to compare", "give OLD and NEW, or DIR and --base")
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

func (d *diffing) run(command *cobra.Command, args []string) error {
	acceptances, err := loadAcceptances(command.Context(), d.acceptFile)
	if err := problem.Join(d.checkFlags(command, args), err); err != nil {
		return err
	}
	return d.withChanges(command, args, acceptances, func(changes walk.Changes, report *diff.Report) error {
		touched := slices.DeleteFunc(slices.Concat(changes.Before.InScope(), changes.After.InScope()), func(unit *model.Unit) bool {
			return len(unit.Remarks()) > 0 && !changes.Touches(unit)
		})
		if err := cmp.Or(d.print(command, report), incomplete(touched)); err != nil {
			return err
		}
		if names := report.UnknownHolds(); len(names) > 0 {
			return errors.New("the result is incomplete: the hold of " + markup.FirstFew(names) + " ends, and what it put off is unknown")
		}
		if report.Has(d.failOn) || (len(d.failOn) == 0 && len(report.Changes) > 0) {
			return errNo
		}
		return nil
	})
}

func (d *diffing) print(command *cobra.Command, report *diff.Report) error {
	switch *d.format {
	case "json":
		return printReportJSON(command, report)
	case "markdown":
		return printReport(command, d.layout.Markdown(report, diff.Gate{}))
	}
	return printReport(command, d.layout.Text(report))
}
