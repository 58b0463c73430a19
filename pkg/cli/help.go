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

// groupFlags returns the sections that have flags. A command's own come first.
func groupFlags(command *cobra.Command) []flagGroup {
	shared := []struct{ title, patterns string }{
		{"Input", "config recipe site cluster data profile"},
		{"Values", "values set set-* unset image-mirror"},
		{"Scheduling and storage", "*-node-* workload-* nodes *storage-class runtime-metrics-*"},
		{"Git, Argo CD and Flux", "repo revision repo-path app-name argocd-* flux-*"},
		{"Reading a tree", "root clusters kube-version api-versions helm-binary"},
		{"Fetching and rendering", "offline chart-mirror plain-http ca-file render-timeout"},
	}
	groups := []flagGroup{{"Flags", &pflag.FlagSet{}}}
	for _, section := range shared {
		groups = append(groups, flagGroup{section.title, &pflag.FlagSet{}})
	}
	// Sections would only get in the way of a short list.
	const few = 12
	count := 0
	command.Flags().VisitAll(func(*pflag.Flag) { count++ })
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		section := 0
		for i := range shared {
			if count > few && slices.ContainsFunc(strings.Fields(shared[i].patterns), func(pattern string) bool {
				matches, _ := path.Match(pattern, flag.Name) // the patterns are sound
				return matches
			}) {
				section = i + 1
			}
		}
		groups[section].flags.AddFlag(flag)
	})
	return slices.DeleteFunc(groups, func(group flagGroup) bool { return !group.flags.HasAvailableFlags() })
}

func printUsage(command *cobra.Command) error {
	command.Printf("Usage:\n  %s\n\nExamples:\n%s\n", command.UseLine(), command.Example)
	for _, group := range groupFlags(command) {
		command.Printf("\n%s:\n%s", group.title, group.flags.FlagUsagesWrapped(helpWidth))
	}
	return nil
}

const helpWidth = 120
