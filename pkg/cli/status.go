package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/status"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

type statusFlags struct {
	fetch   fetch.Options
	access  apiclient.Access
	cluster string
	wait    bool
	timeout time.Duration
}

func newStatus() *cobra.Command {
	var s statusFlags
	var format *string
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Show how far a roll-out is, and what is stuck",
		Long: `Compare the Argo CD bundle or site in DIR with the cluster. Print a line for each Application,
then the first thing that is stuck, and why. It changes nothing, and reads no Secret.
By default, DIR is the one that aicr.yaml is about.

Exits 0 when each Application is held, or Synced and Healthy on the commit that DIR's checkout
has. Exits 1 when one is not, and 3 when the cluster cannot be reached or forbids the read.`,
		Example: `  aicr status bundle
  git push && aicr status bundle --context production --wait --timeout 45m`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			report, err := s.report(command, args[0])
			if err != nil {
				return err
			}
			if *format == "json" {
				err = printReportJSON(command, report)
			} else {
				err = printReport(command, report.Text())
			}
			if !report.Done {
				return cmp.Or(err, errNo)
			}
			return err
		},
	}
	flags := command.Flags()
	addAccess(command, &s.access)
	flags.BoolVar(&s.wait, "wait", false, "follow the roll-out until all is done")
	flags.DurationVar(&s.timeout, "timeout", 0, "with --wait, give up after this `DURATION`, such as 45m")
	addFolderSettings(command, lastArgument)
	addCluster(command, &s.cluster)
	addRegistryFlags(flags, &s.fetch)
	format = addFormat(command, "", "text", "json")
	return command
}

func addAccess(command *cobra.Command, access *apiclient.Access) {
	command.Flags().StringVar(&access.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE`, in place of $KUBECONFIG and ~/.kube/config")
	command.Flags().StringVar(&access.Context, "context", "", "the kubeconfig's context, by `NAME`")
}

func (s statusFlags) open(command *cobra.Command, argument string) (bundle *status.Bundle, err error) {
	if err := fetch.Check(s.fetch); err != nil {
		return nil, err
	}
	fetcher := fetch.New(s.fetch)
	defer fetcher.Close()
	err = withFolder(command, fetcher, argument, func(dir, digest string) (err error) {
		bundle, err = s.expect(command.Context(), dir, digest)
		return err
	})
	return bundle, err
}

// expect fetches nothing and renders no chart.
func (s statusFlags) expect(ctx context.Context, dir, digest string) (*status.Bundle, error) {
	if err := status.CheckFolder(dir); err != nil {
		return nil, err
	}
	files, err := checkout.Open(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	fetcher := fetch.New(fetch.Options{Offline: true})
	defer fetcher.Close()
	tree, err := walk.New(fetcher, walk.Options{PlainOnly: true, OnlyCluster: s.cluster}).Walk(ctx, files)
	if err != nil {
		return nil, err
	}
	return status.Expect(ctx, tree, digest)
}

func (s statusFlags) report(command *cobra.Command, dir string) (status.Report, error) {
	switch {
	case command.Flags().Changed("timeout") && !s.wait:
		return status.Report{}, problem.New(problem.Flag("timeout"), "has no effect without --wait", "add --wait")
	case s.timeout < 0:
		return status.Report{}, problem.New(problem.Flag("timeout"), "is negative", "give a duration such as 45m, or 0 for no limit")
	}
	bundle, err := s.open(command, dir)
	if err != nil {
		return status.Report{}, err
	}
	client, err := apiclient.Connect(s.access)
	if err != nil {
		return status.Report{}, err
	}
	cluster := &status.Cluster{Cluster: client}
	if !s.wait {
		return status.Check(command.Context(), bundle, cluster)
	}
	start := time.Now()
	return status.Wait(command.Context(), bundle, cluster, s.timeout, func(news string) {
		fmt.Fprintf(command.ErrOrStderr(), "[%s] %s\n", time.Since(start).Round(time.Second), markup.Printable(news))
	})
}
