package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

func newSnapshot() *cobra.Command {
	var access apiclient.Access
	var name string
	command := &cobra.Command{
		Use:   "snapshot -o FILE",
		Short: "Record what a cluster has, for checks that cannot ask it",
		Long: `Write what decides whether the cluster admits an object and places a Pod: its version, APIs and
CRDs, its nodes in pools, its namespaces, accounts, classes, quotas and policies, and its Argo CD.
Commit the file, and pass it to aicr check with --snapshot.

It changes nothing, and reads no Secret. What it is forbidden to list is recorded as unknown.`,
		Example: `  aicr snapshot -o cluster.yaml --context production
  aicr check --base origin/main --snapshot cluster.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			earlier, err := recallSnapshot(name)
			if err != nil {
				return err
			}
			client, err := apiclient.Connect(access)
			if err != nil {
				return err
			}
			taken, err := snapshot.Take(command.Context(), client)
			if err != nil {
				return err
			}
			text, withoutSchema, err := taken.Encode(earlier)
			if err != nil {
				return err
			}
			if len(taken.Unknown) > 0 {
				tell(command, "warning", []string{"the cluster did not let these be listed, so they will not be checked: " + markup.Abridged(taken.Unknown, len(taken.Unknown))})
			}
			if len(withoutSchema) > 0 {
				tell(command, "warning", []string{"to keep the file small enough, the fields of these CRDs will not be checked: " + markup.FirstFew(withoutSchema)})
			}
			if name == "-" {
				return printText(command, string(text))
			} else if err := safewrite.File(name, text); err != nil {
				return err
			}
			return printReport(command, fmt.Sprintf("Wrote %s: Kubernetes %s at %s, with %s of nodes.\n", name, taken.Version, client.Server, markup.Count(len(taken.Pools), "pool")))
		},
	}
	command.Flags().VarP(&once{target: &name}, "output", "o", "write to `FILE`; - is standard output")
	addAccess(command, &access)
	return command
}

func recallSnapshot(name string) (snapshot.Earlier, error) {
	if name == "" {
		return snapshot.Earlier{}, problem.New(problem.Flag("output"), "is missing", "name the file, as in -o cluster.yaml")
	} else if _, err := os.Stat(name); name == "-" || os.IsNotExist(err) {
		return snapshot.Earlier{}, nil
	}
	file, err := input.Load(name, nil)
	if err != nil {
		return snapshot.Earlier{}, problem.At(problem.Flag("output"), err)
	}
	return snapshot.Recall(file.Name, file.Text)
}
