package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "aicr",
		Short: "Turn recipes for GPU Kubernetes clusters into GitOps bundles",
		Long: `aicr turns a recipe into a bundle of numbered folders that Argo CD, Flux, Helm or helmfile
deploys in order, and shows what will reach each cluster before you push.

Exit codes:
  0    success
  1    the answer is no: something is out of date, has errors, differs, or is not rolled out
  2    bad input; nothing was written
  3    something could not be fetched, rendered or written
  130  interrupted`,
		Example: `  aicr init
  aicr bundle --repo https://git.example.com/gitops.git --save-config
  aicr check --base HEAD`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	addGroup(root, "Make a bundle", newInit(), newRecipe(), newBundle(), newExplain(), newSchema())
	addGroup(root, "Check before you push", newCheck(), newVerify(), newDiff(), newSnapshot(), newInspect(), newRender(), newImages())
	addGroup(root, "Deploy and keep it running", newStatus(), newOutdated(), newUpdate(), newMirror())
	for _, command := range root.Commands() {
		run := command.RunE
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := run(command, args); err != nil {
				return failure{err}
			}
			return nil
		}
		command.Args = explainingArguments(command.Args)
		command.Flags().SortFlags = false
		command.SetUsageFunc(printUsage)
		completePaths(command)
	}
	return root
}

// withStrictBuiltIns makes cobra's own commands fail on an unknown word, which they answer with help and exit 0.
func withStrictBuiltIns(root *cobra.Command) *cobra.Command {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() } // only then does cobra check Args
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
	return root
}

// release is set by make dist.
var release string //nolint:gochecknoglobals // only the linker writes it

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
