package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func newVerify() *cobra.Command {
	w := walking{options: walk.Options{Render: render.Options{Twice: true}}}
	var strict bool
	var crdPaths, registries []string
	var acceptFile string
	var format *string
	command := &cobra.Command{
		Use:   "verify DIR",
		Short: "Find what will fail on the cluster",
		Long: `Render every Application and report what will fail, or is likely to. Each object is
checked as the API server would check it. What cannot be checked is a warning.

` + aboutDir + `

Exits 1 on an error, and with --strict on a warning too. Otherwise it exits 3 if something that
could have been fetched was not, unless that is accepted.`,
		Example: `  aicr verify bundle
  aicr verify bundle --kube-version 1.33 --crds cluster-crds --accept accepted.yaml
  aicr verify . --root bootstrap/root.yaml --strict --format github`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			collectOften()
			if err := git.CheckLinks(command.Context(), acceptFile); err != nil {
				return err
			}
			crds, crdsErr := verify.LoadCRDs(command.Context(), crdPaths)
			allowed, allowedErr := verify.ParseRegistries(registries)
			acceptances, err := verify.LoadAcceptances(acceptFile)
			if err := problem.Join(crdsErr, allowedErr, err); err != nil {
				return err
			}
			options := verify.Options{Acceptances: acceptances, AllowedRegistries: allowed}
			w.options.Cluster = w.options.Cluster.With(crds)
			return w.withTree(command, args[0], func(tree *model.Tree) error {
				report := verify.Run(command.Context(), tree, options)
				switch *format {
				case "json":
					err = printReportJSON(command, report)
				case "github":
					_, err = io.WriteString(command.OutOrStdout(), report.GitHub(command.Context(), args[0]))
				default:
					err = printReport(command, report.Text())
				}
				if report.Errors > 0 || (strict && report.Warnings > 0) {
					return cmp.Or(err, errNo)
				} else if report.HasUnfetched() {
					return cmp.Or(err, problem.Advise(errors.New("the result is incomplete: something that could have been fetched was not"),
						"make it reachable or cached, or accept the not-checked findings with --accept"))
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning too")
	command.Flags().StringArrayVar(&crdPaths, "crds", nil, "assume that every cluster has the CRDs in this file or `DIR`")
	command.Flags().StringVar(&acceptFile, "accept", "", "do not report the findings that `FILE` accepts")
	command.Flags().StringArrayVar(&registries, "allowed-registry", nil, "allow only the images whose name starts with `PREFIX`")
	format = addFormat(command, "", "text", "json", "github")
	w.addFlags(command)
	return command
}
