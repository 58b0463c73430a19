package cli

import (
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addGroup lists commands under a title in the root's help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// flagGroup is a section of a command's help.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

// These sections are hidden by some commands.
const (
	valueFlags      = "Values"
	schedulingFlags = "Scheduling and storage"
)

// hideFlags takes sections out of a command's help. It still accepts their flags, so that it can be given the arguments of aicr bundle.
func hideFlags(command *cobra.Command, titles ...string) {
	for _, group := range groupFlags(command) {
		group.flags.VisitAll(func(flag *pflag.Flag) { command.Flag(flag.Name).Hidden = slices.Contains(titles, group.title) })
	}
}

// groupFlags returns the sections of a command's help, its own flags first.
func groupFlags(command *cobra.Command) []flagGroup {
	var rest []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			rest = append(rest, flag)
		}
	})
	var groups []flagGroup
	for _, section := range []struct{ title, patterns string }{
		{"Criteria", "service accelerator intent os platform nodes overlay"},
		{"Input", "config recipe site cluster data profile overrides"},
		{valueFlags, "values set set-* unset"},
		{schedulingFlags, "*-node-* workload-* nodes *storage-class runtime-metrics-*"},
		{"Git, Argo CD and Flux", "repo revision repo-path app-name argocd-* flux-*"},
		{"Rendering", "root clusters snapshot kube-version api-versions crds helm-version helm-binary render-timeout"},
		{"Fetching", "offline chart-mirror plain-http ca-file"},
	} {
		belongs := func(flag *pflag.Flag) bool {
			return slices.ContainsFunc(strings.Fields(section.patterns), func(pattern string) bool {
				matches, _ := path.Match(pattern, flag.Name) // the patterns are sound
				return matches
			})
		}
		// A flag or two only share a name with the section, or are not worth one.
		const fewest = 3
		if members := slices.DeleteFunc(slices.Clone(rest), func(flag *pflag.Flag) bool { return !belongs(flag) }); len(members) >= fewest {
			groups, rest = append(groups, newFlagGroup(section.title, members)), slices.DeleteFunc(rest, belongs)
		}
	}
	if len(rest) == 0 {
		return groups
	}
	return slices.Insert(groups, 0, newFlagGroup("Flags", rest))
}

// newFlagGroup holds copies of the flags, which say whether they can be repeated.
func newFlagGroup(title string, flags []*pflag.Flag) flagGroup {
	group := flagGroup{title, &pflag.FlagSet{}}
	for _, flag := range flags {
		shown := *flag
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			shown.Usage += "; repeatable"
		}
		group.flags.AddFlag(&shown)
	}
	return group
}

func printUsage(command *cobra.Command) error {
	command.Printf("Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)
	for _, group := range groupFlags(command) {
		command.Printf("\n%s:\n%s", group.title, group.flags.FlagUsagesWrapped(helpWidth))
	}
	return nil
}

const helpWidth = 120
