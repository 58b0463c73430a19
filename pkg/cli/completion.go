package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

func complete(command *cobra.Command, flag string, completion cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, completion); err != nil {
		panic(err) // the flag is missing, or has a completion already
	}
}

// completePaths offers files for what the usage calls a FILE, folders for a DIR, and neither for the rest.
func completePaths(command *cobra.Command) {
	byPlaceholder := func(placeholder string) cobra.CompletionFunc {
		directive := cobra.ShellCompDirectiveNoFileComp
		switch {
		case strings.Contains(placeholder, "DIR"):
			directive = cobra.ShellCompDirectiveFilterDirs
		case placeholder == "FILE" || placeholder == "[FILE]" || placeholder == "PROGRAM":
			directive = cobra.ShellCompDirectiveDefault
		}
		return cobra.FixedCompletions(nil, directive)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, has := command.GetFlagCompletionFunc(flag.Name); !has {
			placeholder, _ := pflag.UnquoteUsage(flag)
			complete(command, flag.Name, byPlaceholder(placeholder))
		}
	})
	if command.ValidArgsFunction == nil && command.ValidArgs == nil {
		_, arguments, _ := strings.Cut(command.Use, " ")
		if takesNone := command.ValidateArgs([]string{"any"}) != nil; takesNone {
			arguments = ""
		}
		command.ValidArgsFunction = byPlaceholder(arguments)
	}
}

// completeComponents offers the components of the recipe on the command line.
func completeComponents(request *upkeep.Input) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var names []cobra.Completion
		for _, name := range request.Components() {
			if strings.HasPrefix(name, typed) {
				names = append(names, name+":")
			}
		}
		return names, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	}
}

// completeClusters offers the clusters of the site on the command line, as far as it can be read.
func completeClusters(siteFile *string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var names []cobra.Completion
		file, _ := input.Load(*siteFile, nil) // a missing file reads as an empty one
		if loaded, _ := site.Load(file); loaded != nil {
			for _, cluster := range loaded.Clusters {
				names = append(names, cluster.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
