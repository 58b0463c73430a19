package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

const dataUsage = ", which is a folder or a Git source as in URL//recipes?ref=TAG; of several, the later wins"

const profileUsage = "choose a value of the overlays' profile, given as `name=value`"

// addInputFlags adds the flags that decide a component's version and values, to a command that has its RunE.
func addInputFlags(command *cobra.Command, input *upkeep.Input) *settingsFile {
	flags, file := command.Flags(), addSettings(command, settings.Bundle, "recipe", "site")
	flags.VarP(&once{target: &input.Recipe}, "recipe", "r", "the recipe or overlay `FILE`, in YAML or JSON; - reads standard input")
	flags.Var(&once{target: &input.Site}, "site", "a site `FILE`, in place of a recipe")
	file.input = input
	flags.Var(&once{target: &input.Overrides}, "overrides", "lay the versions and values in `FILE` over the recipe's")
	flags.StringSliceVar(&input.Clusters, "cluster", nil, "only this cluster of the site, by `NAME`")
	complete(command, "cluster", file.completing(completeClusters(&input.Site)))
	flags.StringArrayVar(&input.DataDirs, "data", nil, "look for the recipe's files in `SOURCE` first"+dataUsage)
	flags.Var(&once{target: &input.Profile}, "profile", profileUsage)

	flags.StringArrayVar(&input.Values.Files, "values", nil, "add a values file, given as `component:FILE`")
	flags.StringArrayVar(&input.Values.Set, "set", nil, "set `component:path=value`; component:enabled=false leaves the component out")
	flags.StringArrayVar(&input.Values.SetString, "set-string", nil, "set `component:path=text`, always as a string")
	flags.StringArrayVar(&input.Values.SetJSON, "set-json", nil, "set `component:path=JSON`")
	flags.StringArrayVar(&input.Values.SetFile, "set-file", nil, "set `component:path=FILE` to the YAML or JSON in that file")
	flags.StringArrayVar(&input.Values.Unset, "unset", nil, "remove the value at `component:path`, so that the chart's default applies")
	for _, flag := range []string{"values", "set", "set-string", "set-json", "set-file", "unset"} {
		complete(command, flag, file.completing(completeComponents(input)))
	}

	scheduling := &input.Scheduling
	flags.StringArrayVar(&scheduling.SystemNodeSelector, "system-node-selector", nil, "run system Pods on the nodes labelled `key=value`")
	flags.StringArrayVar(&scheduling.SystemNodeTolerations, "system-node-toleration", nil, "let system Pods tolerate the taint `key=value:Effect` (default every taint, in a recipe with an apiVersion)")
	flags.StringArrayVar(&scheduling.AcceleratedNodeSelector, "accelerated-node-selector", nil, "run GPU Pods on the nodes labelled `key=value`")
	flags.StringArrayVar(&scheduling.AcceleratedNodeTolerations, "accelerated-node-toleration", nil, "let GPU Pods tolerate the taint `key=value:Effect` (default every taint)")
	flags.StringArrayVar(&scheduling.WorkloadSelector, "workload-selector", nil, "keep node tuning from interrupting the Pods labelled `key=value`")
	flags.StringVar(&scheduling.WorkloadGate, "workload-gate", "", "keep workloads off a node until it is tuned, with the taint `key=value:Effect`")
	flags.IntVar(&scheduling.Nodes, "nodes", 0, "the cluster has `N` GPU nodes")
	flags.StringVar(&scheduling.StorageClass, "storage-class", "", "`NAME` of the StorageClass for the components' volumes")
	flags.StringVar(&scheduling.SharedStorageClass, "shared-storage-class", "", "`NAME` of the StorageClass for volumes that several nodes write to")
	flags.StringVar(&scheduling.DRAEvictionNodeLabel, "dra-eviction-node-label", "", "let the GPU driver's manager evict the DRA plugin by the node label `key=value`")
	flags.StringArrayVar(&input.Metrics.Series, "runtime-metrics-series", nil, "have Prometheus also keep the series whose names match `PATTERN`")
	flags.StringArrayVar(&input.Metrics.Namespaces, "runtime-metrics-namespace", nil, "have Prometheus also load the monitors in `NAMESPACE`")
	return file
}

// withInput returns the options with what addInputFlags has read.
func withInput(options bundler.Options, input upkeep.Input) bundler.Options {
	values := input.Values
	options.Recipe, options.Site, options.Clusters, options.DataDirs, options.Profile = input.Recipe, input.Site, input.Clusters, input.DataDirs, input.Profile
	options.ValueFiles, options.Set, options.SetString, options.SetJSON, options.SetFile, options.Unset = values.Files, values.Set, values.SetString, values.SetJSON, values.SetFile, values.Unset
	options.Criteria, options.Overlay, options.Overrides, options.OutputDir = input.Criteria, input.Overlay, input.Overrides, cmp.Or(options.OutputDir, input.Output)
	options.Scheduling, options.MetricSeries, options.MetricNamespaces = input.Scheduling, input.Metrics.Series, input.Metrics.Namespaces
	return options
}
