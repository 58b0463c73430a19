package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/config/recipefile"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func newRecipe() *cobra.Command {
	var query recipe.Query
	var dataDirs []string
	var sources fetch.Options
	var file string
	var force bool
	var format *string
	var saved *settingsFile
	command := &cobra.Command{
		Use:   "recipe --data SOURCE (CRITERION... | --overlay NAME)",
		Short: "Compose a recipe from overlays",
		Long: `Compose a recipe from the overlays in --data that match the criteria. The overlays
decide which values a criterion can have. With neither --config nor --data, the
settings are those of aicr.yaml in the working directory.`,
		Example: `  aicr recipe --data recipes --service eks --accelerator h100 --intent training
  aicr recipe --data recipes --overlay eks-training | aicr bundle -r - --data recipes -o bundle`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := fetch.Check(sources); err != nil {
				return err
			}
			fetcher := fetch.New(sources)
			defer fetcher.Close()
			catalog, err := loadCatalog(command.Context(), fetcher, dataDirs, query, cmp.Or(saved.file.Flags()["output"]...))
			if err != nil {
				return err
			}
			composed, warnings, err := catalog.Compose(query)
			if err != nil {
				return err
			}
			tell(command, "warning", warnings)
			text, err := recipefile.Encode(composed, *format)
			if err != nil {
				return err
			}
			if file == "" || file == "-" {
				return printText(command, text)
			}
			if !force {
				if err := checkReplaceable(file, catalog); err != nil {
					return err
				}
			}
			return recipefile.Write(file, text)
		},
	}
	flags := command.Flags()
	addQueryFlags(command, &dataDirs, &query, &sources)
	flags.StringVarP(&file, "output", "o", "", "write to `FILE` instead of standard output")
	flags.BoolVar(&force, "force", false, "replace the output file even if it was written or edited by hand")
	format = addFormat(command, "t", "yaml", "json")
	saved = addSettings(command, settings.Recipe, "data")
	return command
}

// addQueryFlags adds those that say what to compose, and from where.
func addQueryFlags(command *cobra.Command, dataDirs *[]string, query *recipe.Query, sources *fetch.Options) {
	flags := command.Flags()
	flags.StringArrayVar(dataDirs, "data", nil, "read overlays from `SOURCE`"+dataUsage)
	flags.StringVar(&query.Criteria.Service, "service", "", "`NAME` of the Kubernetes service, such as eks")
	flags.StringVar(&query.Criteria.Accelerator, "accelerator", "", "`NAME` of the GPU, such as h100; also --gpu")
	flags.StringVar(&query.Criteria.Intent, "intent", "", "`NAME` of the workload, such as training")
	flags.StringVar(&query.Criteria.OS, "os", "", "`NAME` of the nodes' operating system, such as ubuntu")
	flags.StringVar(&query.Criteria.Platform, "platform", "", "`NAME` of the platform on top, such as kubeflow")
	flags.IntVar(&query.Criteria.Nodes, "nodes", 0, "the cluster has `N` GPU nodes")
	flags.StringVar(&query.Profile, "profile", "", profileUsage)
	flags.StringVar(&query.Overlay, "overlay", "", "take the overlay `NAME` and its ancestors, in place of criteria")
	addFetchFlags(flags, sources)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "gpu" {
			name = "accelerator"
		}
		return pflag.NormalizedName(name)
	})
	for _, criterion := range choosable() {
		complete(command, criterion, func(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			cache := fetch.New(fetch.Options{Offline: true})
			defer cache.Close()
			if catalog, err := loadCatalog(command.Context(), cache, *dataDirs, recipe.Query{}, ""); err == nil {
				return catalog.Choices(criterion), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		})
	}
}

// choosable returns the flags whose values a catalogue decides.
func choosable() []string {
	return []string{"service", "accelerator", "os", "intent", "platform", "profile", "overlay"}
}

// loadCatalog reads a Git source at the commit that the bundle in pinnedIn has, if that is not empty.
func loadCatalog(ctx context.Context, fetcher *fetch.Client, layers []string, query recipe.Query, pinnedIn string) (*recipe.Catalog, error) {
	if len(layers) == 0 || slices.Contains(layers, "") {
		return nil, problem.New(problem.Flag("data"), "is needed, since aicr ships no overlays", "pass AICR's as https://github.com/NVIDIA/aicr.git//recipes?ref=TAG, or a folder that is laid out like it")
	}
	if query.Overlay != "" && query.Criteria != (recipe.Criteria{}) {
		return nil, problem.New(problem.Flag("overlay"), "cannot be combined with criteria", "give one or the other")
	}
	dirs, err := catalogue.Fetch(ctx, fetcher, layers, catalogue.PinsIn(pinnedIn))
	if err != nil {
		return nil, err
	}
	return recipe.LoadLayers(dirs...)
}

func checkReplaceable(file string, catalog *recipe.Catalog) error {
	return recipefile.CheckReplaceable(file, func(origin recipefile.Origin) (*recipe.Recipe, error) {
		composed, _, err := catalog.Compose(recipe.Query{Criteria: origin.Criteria, Overlay: origin.Overlay, Profile: origin.Profile})
		return composed, err
	})
}
