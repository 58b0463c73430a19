package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

func newUpdate() *cobra.Command {
	var input upkeep.Input
	var sources fetch.Options
	var goal upkeep.Goal
	var renderTimeout time.Duration
	var helm helmchart.Helm
	command := &cobra.Command{
		Use:   "update COMPONENT... [--to VERSION | --patch | --minor]",
		Short: "Move a component to another version",
		Long: `Change a component's version, by default to the newest, in the file that sets it. A version
that no longer knows one of your values, or refuses them, is taken only if --to names it.
The name catalogue stands for a Git source under --data. It takes the inputs of aicr bundle.
Afterwards, run aicr bundle to regenerate the bundle.

Exits 2 if the new chart no longer knows one of your values, the catalogue blocks the upgrade,
the source lacks the version, the version is set in --data, or the file is edited meanwhile.
Exits 3 if a source cannot be read. Nothing is written then.`,
		Example: `  aicr update cert-manager gpu-operator --patch
  aicr update gpu-operator --site site.yaml --cluster canary --to v25.10.1`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			input.Stdin, sources.Progress, goal.Components = command.InOrStdin(), command.ErrOrStderr(), args
			updated, err := upkeep.Update(worker.WithTimeout(helmchart.WithHelm(command.Context(), helm), renderTimeout, sources.Progress), input, sources, goal)
			if err != nil {
				return err
			}
			tell(command, "warning", updated.Warnings)
			tell(command, "note", updated.Notes)
			return printText(command, describeMoves(updated.Moves))
		},
	}
	flags := command.Flags()
	flags.Var(&once{target: &goal.To}, "to", "move to this `VERSION` or Git tag, even an older one or one that loses values")
	flags.BoolVar(&goal.Patch, "patch", false, "move to the newest version with the same major and minor number")
	flags.BoolVar(&goal.Minor, "minor", false, "move to the newest version with the same major number")
	file := addInputFlags(command, &input)
	command.PreRun = func(*cobra.Command, []string) {
		file.name = cmp.Or(file.name, settingsFor(cmp.Or(input.Recipe, input.Site)))
	}
	addFetchFlags(flags, &sources)
	addHelmVersion(command, &helm, "3")
	addRenderTimeout(flags, &renderTimeout)
	hideFlags(command, schedulingFlags)
	command.ValidArgsFunction = file.completing(func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return input.Components(), cobra.ShellCompDirectiveNoFileComp
	})
	return command
}

// settingsFor returns the settings file, in the working directory or beside a recipe or site, that names
// that input, or "". The bundle gets that file's values, so a new version must keep them too.
func settingsFor(name string) string {
	given, err := os.Stat(name)
	if err != nil {
		return ""
	}
	for _, candidate := range []string{settings.FileName, filepath.Join(filepath.Dir(name), settings.FileName)} {
		file, _ := settings.Load(candidate, nil) // its faults are reported if it is the one
		for _, named := range slices.Concat(file.Flags()["recipe"], file.Flags()["site"]) {
			if info, err := os.Stat(named); err == nil && os.SameFile(given, info) {
				return candidate
			}
		}
	}
	return ""
}

func describeMoves(moves []upkeep.Move) string {
	if len(moves) == 0 {
		return "Nothing changed.\n"
	}
	var out strings.Builder
	for _, move := range moves {
		line := fmt.Sprintf("%s:%d: %s %s -> %s", move.File, move.Line, move.Component, move.From, move.To)
		if len(move.Clusters) > 0 {
			line += " in " + strings.Join(move.Clusters, ", ")
		}
		out.WriteString(markup.Printable(line) + "\n")
	}
	return out.String() + "\nNext: regenerate with aicr bundle, and see what changes with aicr check.\n"
}
