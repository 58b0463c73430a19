package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

func newOutdated() *cobra.Command {
	var input upkeep.Input
	var sources fetch.Options
	var format *string
	command := &cobra.Command{
		Use:   "outdated [--config FILE | --recipe FILE | --site FILE]",
		Short: "List each version in use beside the newer ones",
		Long: `List the version of each chart and Git source beside the newest patch, minor and major
version above it. The list says whether the catalogue calls each upgrade safe, manual or
blocked, and which file and line set the version. It takes the inputs of aicr bundle, and
leaves out the components that they disable.

Exits 1 if something is newer, and 3 if a source cannot be read; the others are still listed.`,
		Example: `  aicr outdated
  aicr outdated --site site.yaml --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			input.Stdin, sources.Progress = command.InOrStdin(), command.ErrOrStderr()
			pins, failed := upkeep.Outdated(command.Context(), input, sources)
			if pins == nil {
				return failed
			}
			var err error
			if *format == "json" {
				err = printJSON(command, struct {
					Components []upkeep.Pinned `json:"components"`
				}{pins})
			} else {
				err = printText(command, describePins(pins))
			}
			if err = cmp.Or(err, failed); err == nil && slices.ContainsFunc(pins, upkeep.Pinned.IsOld) {
				return errNo
			}
			return err
		},
	}
	addInputFlags(command, &input)
	format = addFormat(command, "", "text", "json")
	addFetchFlags(command.Flags(), &sources)
	hideFlags(command, valueFlags, schedulingFlags)
	return command
}

func describePins(pins []upkeep.Pinned) string {
	if len(pins) == 0 {
		return "No version to check: every enabled component comes from local files.\n"
	}
	lines := map[string]int{}
	for _, pin := range pins {
		lines[pin.Component]++
	}
	differs := len(lines) < len(pins)
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(clusters string, cells ...string) {
		if differs {
			cells = append(cells, clusters)
		}
		for i, cell := range cells {
			cells[i] = markup.Printable(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("CLUSTERS", "COMPONENT", "VERSION", "PATCH", "MINOR", "MAJOR", "SET AT")
	var old, unknown int
	var reasons strings.Builder
	for _, pin := range pins {
		if pin.IsOld() {
			old++
		} else if pin.NotChecked != "" {
			unknown++
			pin.Patch, pin.Minor, pin.Major = "?", "?", "?"
			fmt.Fprintln(&reasons, markup.Printable(pin.Component+" "+pin.Version+" is not checked: "+pin.NotChecked))
		}
		judged := func(version string) string {
			if verdict := pin.Verdicts[version]; verdict != "" {
				return version + " (" + string(verdict) + ")"
			}
			return version
		}
		at := problem.Position{File: pin.File, Line: pin.Line}
		row(strings.Join(pin.Clusters, ","), pin.Component, pin.Version, judged(pin.Patch), judged(pin.Minor), judged(pin.Major), at.String())
	}
	_ = table.Flush() // a strings.Builder takes everything
	fmt.Fprintf(&out, "\n%s%s: %d outdated, %d current, %d not checked.\n", &reasons, markup.Count(len(pins), "version"), old, len(pins)-old-unknown, unknown)
	return out.String()
}
