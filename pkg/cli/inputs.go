package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
)

const profileUsage = "choose a value of the overlays' profile, given as `name=value`"

// addInputFlags adds the flags that decide a component's version and values, to a command that has its RunE.
func addInputFlags(command *cobra.Command, options *bundler.Options) *settingsFile {
	flags, file := command.Flags(), addSettings(command, settings.Bundle, "recipe", "site")
	flags.VarP(&once{target: &options.Recipe}, "recipe", "r", "the recipe or overlay `FILE`, in YAML or JSON; - reads standard input")
	flags.Var(&once{target: &options.Site}, "site", "a site `FILE`, in place of a recipe")
	flags.StringSliceVar(&options.Clusters, "cluster", nil, "only this cluster of the site, by `NAME`")
	complete(command, "cluster", file.completing(completeClusters(&options.Site)))
	flags.StringArrayVar(&options.DataDirs, "data", nil, "look for the recipe's files in `DIR` first, such as the recipes/ folder of an AICR checkout; of several, the later wins")
	flags.Var(&once{target: &options.Profile}, "profile", profileUsage)

	flags.StringArrayVar(&options.ValueFiles, "values", nil, "add a values file, given as `component:FILE`")
	flags.StringArrayVar(&options.Set, "set", nil, "set `component:path=value`; component:enabled=false leaves the component out")
	flags.StringArrayVar(&options.SetString, "set-string", nil, "set `component:path=text`, always as a string")
	flags.StringArrayVar(&options.SetJSON, "set-json", nil, "set `component:path=JSON`")
	flags.StringArrayVar(&options.SetFile, "set-file", nil, "set `component:path=FILE` to the YAML or JSON in that file")
	flags.StringArrayVar(&options.Unset, "unset", nil, "remove the value at `component:path`, so that the chart's default applies")
	for _, flag := range []string{"values", "set", "set-string", "set-json", "set-file", "unset"} {
		complete(command, flag, file.completing(completeComponents(options)))
	}

	scheduling := &options.Scheduling
	flags.StringArrayVar(&scheduling.SystemNodeSelector, "system-node-selector", nil, "run system Pods on the nodes labelled `key=value`")
	flags.StringArrayVar(&scheduling.SystemNodeTolerations, "system-node-toleration", nil, "let system Pods tolerate the taint `key=value:Effect` (default every taint)")
	flags.StringArrayVar(&scheduling.AcceleratedNodeSelector, "accelerated-node-selector", nil, "run GPU Pods on the nodes labelled `key=value`")
	flags.StringArrayVar(&scheduling.AcceleratedNodeTolerations, "accelerated-node-toleration", nil, "let GPU Pods tolerate the taint `key=value:Effect` (default every taint)")
	flags.StringArrayVar(&scheduling.WorkloadSelector, "workload-selector", nil, "keep node tuning from interrupting the Pods labelled `key=value`")
	flags.StringVar(&scheduling.WorkloadGate, "workload-gate", "", "keep workloads off a node until it is tuned, with the taint `key=value:Effect`")
	flags.IntVar(&scheduling.Nodes, "nodes", 0, "the cluster has `N` GPU nodes")
	flags.StringVar(&scheduling.StorageClass, "storage-class", "", "`NAME` of the StorageClass for the components' volumes")
	flags.StringVar(&scheduling.SharedStorageClass, "shared-storage-class", "", "`NAME` of the StorageClass for volumes that several nodes write to")
	flags.StringVar(&scheduling.DRAEvictionNodeLabel, "dra-eviction-node-label", "", "let the GPU driver's manager evict the DRA plugin by the node label `key=value`")
	flags.StringArrayVar(&options.MetricSeries, "runtime-metrics-series", nil, "have Prometheus also keep the series whose names match `PATTERN`")
	flags.StringArrayVar(&options.MetricNamespaces, "runtime-metrics-namespace", nil, "have Prometheus also load the monitors in `NAMESPACE`")
	return file
}
