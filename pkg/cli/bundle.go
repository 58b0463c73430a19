package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

// bundling holds the flags of bundle.
type bundling struct {
	options bundler.Options
	input   upkeep.Input
	file    *settingsFile
	helm    helmchart.Helm
}

func newBundle() *cobra.Command { return new(bundling).command() }

func (b *bundling) command() *cobra.Command {
	command := &cobra.Command{
		Use:   "bundle [--config FILE | --recipe FILE | --site FILE]",
		Short: "Write the bundle for a recipe or a site",
		Long: `Write a folder NNN-<name>/ for each part of each component, in deployment order, and
what the deployer needs to install them. With no --config, --recipe or --site, the
settings are those of aicr.yaml in the working directory. A rerun leaves your own files
alone. It stops at a generated file that was edited, and at a setting of the last run that
it is not given again.

Exits 1 if --check finds the bundle out of date.`,
		Example: `  aicr bundle -r recipe.yaml -d argocd --repo https://git.example.com/gitops.git --repo-path gpu -o gpu --save-config
  aicr bundle
  aicr bundle -r recipe.yaml -d helm --set gpu-operator:driver.version=580.10 --vendor-charts -o charts
  aicr bundle --site site.yaml --cluster tenant-a -o gitops`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !b.file.isSaved {
				return b.run(command)
			}
			revision, err := b.file.revise()
			if err != nil {
				return err
			}
			if err := b.run(command); err != nil {
				return err
			}
			return saveSettings(command, revision)
		},
	}
	b.file = addInputFlags(command, &b.input)
	flags, file, options := command.Flags(), b.file, &b.options
	flags.BoolVar(&file.isSaved, "save-config", false, "also add this run's settings to aicr.yaml, or to the file of --config")
	flags.StringArrayVar(&file.drops, "drop", nil, "go without a `SETTING` of the folder's last run, such as revision or set=component:path; with --save-config, remove it from the file")
	flags.VarP(&once{target: &options.OutputDir}, "output", "o", "write to `DIR`, oci://HOST/REPO:TAG or oci-layout:PATH[:TAG] (default the working directory)")
	forRecipe, forSite := deployers.Defaults()
	flags.VarP(&once{target: &options.Deployer}, "deployer", "d", "`NAME` of the deployer: "+strings.Join(deployers.Names(), ", ")+" (default "+forRecipe+"; for a site, "+forSite+")")
	complete(command, "deployer", cobra.FixedCompletions(deployers.Names(), cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&options.Check, "check", false, "write nothing, and exit 1 if the bundle is out of date")
	flags.BoolVar(&options.Force, "force", false, "replace hand edits and other files that are in the way, move a tag, or split large manifests anew")
	flags.BoolVar(&options.AllowSkew, "allow-skew", false, "change a chart and its values at once, though the old chart would prune objects or fail with the new values")
	flags.BoolVar(&options.Parallel, "parallel", false, "let components that do not depend on each other go in one wave")
	flags.BoolVar(&options.ReadinessHooks, "readiness-hooks", false, "have what depends on a GPU or network operator wait until its drivers are in")
	addArgoCDFlags(command, &options.ArgoCD)
	flags.StringVar(&options.FluxNamespace, "flux-namespace", "", "the `NAMESPACE` of Flux's objects (default flux-system)")
	flags.BoolVar(&options.VendorCharts, "vendor-charts", false, "copy each Helm chart into the bundle")
	flags.BoolVar(&options.UpdatePins, "update-pins", false, "accept a chart or Git revision whose digest differs from its pin in provenance.yaml")
	addImageMirror(command, options)
	addHelmVersion(command, &b.helm, "3")
	addRenderTimeout(flags, &options.RenderTimeout)
	addFetchFlags(flags, &options.Fetch)
	return command
}

// isLarge reports whether the input is a site, or a recipe of hundreds of components.
func isLarge(options bundler.Options) bool {
	info, err := os.Stat(options.Recipe)
	return options.Site != "" || (err == nil && info.Size() > 100<<10)
}

// prepare completes the options once all flags are set, and returns the context for a run with them.
func (b *bundling) prepare(ctx context.Context) context.Context {
	b.options = withInput(b.options, b.input)
	b.options.Drop = b.file.drops
	origin := b.file.origin(b.options.OutputDir)
	origin.Taken = b.file.taken
	return settings.WithOrigin(helmchart.WithHelm(ctx, b.helm), origin)
}

func (b *bundling) run(command *cobra.Command) error {
	ctx, options := b.prepare(command.Context()), &b.options
	options.Stdin, options.Fetch.Progress = command.InOrStdin(), command.ErrOrStderr()
	if isLarge(*options) {
		collectOften()
	}
	if options.Check {
		return b.check(ctx, command)
	}
	result, err := bundler.Bundle(ctx, *options)
	if err != nil {
		return err
	}
	tell(command, "warning", result.Warnings)
	tell(command, "note", result.Notes)
	if result.Digest != "" {
		fmt.Fprint(command.ErrOrStderr(), describeBundle(result, options.OutputDir))
		return printText(command, result.Digest+"\n")
	}
	return printText(command, describeBundle(result, cmp.Or(options.OutputDir, ".")))
}

func addImageMirror(command *cobra.Command, options *bundler.Options) {
	command.Flags().StringArrayVar(&options.ImageMirrors, "image-mirror", nil, "have Pods pull the images under FROM from TO instead, given as `FROM=TO`; FROM may be *")
}

func addArgoCDFlags(command *cobra.Command, settings *argocd.Settings) {
	flags := command.Flags()
	flags.Var(&once{target: &settings.Repo}, "repo", "`URL` of the Git repository that will hold the bundle")
	flags.StringVar(&settings.Revision, "revision", "", "the branch, tag or commit `REF` that Argo CD or Flux follows (default main)")
	flags.StringVar(&settings.RepoPath, "repo-path", "", "`PATH` of the bundle's folder in the repository (default where it lies in a clone of that, or else the top)")
	flags.StringVar(&settings.AppName, "app-name", "", "`NAME` of the root Application (default nvidia-stack)")
	flags.StringVar(&settings.Namespace, "argocd-namespace", "", "Argo CD's `NAMESPACE` (default argocd)")
	flags.StringVar(&settings.Project, "argocd-project", "", "`NAME` of the Applications' AppProject (default \"default\")")
	flags.StringVar(&settings.DestinationServer, "argocd-destination-server", "", "deploy to the cluster at `URL` (default Argo CD's own)")
	flags.StringVar(&settings.DestinationName, "argocd-destination-name", "", "deploy to the cluster that Argo CD knows as `NAME`")
	flags.StringVar(&settings.NamePrefix, "argocd-name-prefix", "", "start the name of each child Application, but not of its release, with `PREFIX`")
	flags.BoolVar(&settings.CascadeDelete, "argocd-cascade-delete", false, "when an Application is deleted, delete what it deployed too")
	flags.BoolVar(&settings.OrderedUpgrades, "argocd-ordered-upgrades", false, "let a commit reach each wave only once the earlier ones have it and are Healthy; needs Argo CD 3.2")
	flags.Var(optionalInt{&settings.SyncRetryLimit}, "argocd-sync-retry-limit", "retry each failed sync `N` times; -1 is without limit, and needs Argo CD 3.2")
	flags.StringVar(&settings.SyncRetryBackoffDuration, "argocd-sync-retry-backoff-duration", "", "wait this `DURATION` before the first retry (default 5s)")
	flags.Var(optionalInt{&settings.SyncRetryBackoffFactor}, "argocd-sync-retry-backoff-factor", "wait `N` times as long before each further retry (default 2)")
	flags.StringVar(&settings.SyncRetryBackoffMaxDuration, "argocd-sync-retry-backoff-max-duration", "", "wait at most this `DURATION` between retries (default 1m)")
	flags.Var(optionalInt{&settings.RevisionHistoryLimit}, "argocd-revision-history-limit", "keep `N` revisions in each Application's history")
}

func describeBundle(result *bundler.Result, dir string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for i, folder := range result.Folders {
		if i == 0 || folder.Cluster != result.Folders[i-1].Cluster {
			if folder.Cluster != "" {
				fmt.Fprintf(table, "cluster %s\n", folder.Cluster)
			}
			fmt.Fprintln(table, "WAVE\tFOLDER\tHOLDS")
		}
		if folder.Held {
			folder.Shape += " (held)"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\n", folder.Wave, folder.Dir, folder.Shape)
		if i+1 == len(result.Folders) || folder.Cluster != result.Folders[i+1].Cluster {
			fmt.Fprintln(table)
		}
	}
	_ = table.Flush() // a strings.Builder takes everything
	if len(result.Written)+len(result.Removed) == 0 {
		fmt.Fprintf(&out, "%s is up to date.\n", dir)
	} else {
		fmt.Fprintf(&out, "%s: %s written, %d removed.\n", dir, markup.Count(len(result.Written), "file"), len(result.Removed))
	}
	out.WriteString("\nNext:\n")
	for line := range strings.Lines(result.NextSteps) {
		out.WriteString("  " + line)
	}
	return out.String()
}
