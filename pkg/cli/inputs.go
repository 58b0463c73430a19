package cli

import (
	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
)

// addInputFlags adds the flags that decide a component's version and values, to a command that has its RunE.
func addInputFlags(command *cobra.Command, options *bundler.Options) *settingsFile {
	flags, file := command.Flags(), addSettings(command, settings.Bundle, "recipe", "site")
	flags.VarP(&once{target: &options.Recipe}, "recipe", "r", "the recipe or overlay `FILE`, in YAML or JSON; - reads standard input")
	flags.Var(&once{target: &options.Site}, "site", "a site `FILE`, in place of a recipe")
	flags.StringSliceVar(&options.Clusters, "cluster", nil, "only this cluster of the site, by `NAME`")
	complete(command, "cluster", file.completing(completeClusters(&options.Site)))
	flags.StringArrayVar(&options.DataDirs, "data", nil, "look for the recipe's files in `DIR` first, such as the recipes/ folder of an AICR checkout; of several, the later wins")
	flags.Var(&once{target: &options.Profile}, "profile", "choose a value of the overlay's profile (`name=value`)")

	flags.StringArrayVar(&options.ValueFiles, "values", nil, "add a values file (`component:FILE`)")
	flags.StringArrayVar(&options.Set, "set", nil, "set a value (`component:path=value`); enabled=false leaves the component out")
	flags.StringArrayVar(&options.SetString, "set-string", nil, "set a value as text (`component:path=value`)")
	flags.StringArrayVar(&options.SetJSON, "set-json", nil, "set a value from JSON (`component:path=JSON`)")
	flags.StringArrayVar(&options.SetFile, "set-file", nil, "set a value from a YAML or JSON file (`component:path=FILE`)")
	flags.StringArrayVar(&options.Unset, "unset", nil, "remove a value, so that the chart's default applies (`component:path`)")
	for _, flag := range []string{"values", "set", "set-string", "set-json", "set-file", "unset"} {
		complete(command, flag, file.completing(completeComponents(options)))
	}

	scheduling := &options.Scheduling
	flags.StringArrayVar(&scheduling.SystemNodeSelector, "system-node-selector", nil, "label of the system nodes (`key=value`)")
	flags.StringArrayVar(&scheduling.SystemNodeTolerations, "system-node-toleration", nil, "taint of the system nodes (`key=value:Effect`); by default all are tolerated")
	flags.StringArrayVar(&scheduling.AcceleratedNodeSelector, "accelerated-node-selector", nil, "label of the GPU nodes (`key=value`)")
	flags.StringArrayVar(&scheduling.AcceleratedNodeTolerations, "accelerated-node-toleration", nil, "taint of the GPU nodes (`key=value:Effect`); by default all are tolerated")
	flags.StringArrayVar(&scheduling.WorkloadSelector, "workload-selector", nil, "label of Pods that node tuning must not interrupt (`key=value`)")
	flags.StringVar(&scheduling.WorkloadGate, "workload-gate", "", "taint that keeps workloads off a node until it is tuned (`key=value:Effect`)")
	flags.IntVar(&scheduling.Nodes, "nodes", 0, "the number `N` of GPU nodes")
	flags.StringVar(&scheduling.StorageClass, "storage-class", "", "`NAME` of the StorageClass for the components' volumes")
	flags.StringVar(&scheduling.SharedStorageClass, "shared-storage-class", "", "`NAME` of the StorageClass for volumes that several nodes write to")
	flags.StringVar(&scheduling.DRAEvictionNodeLabel, "dra-eviction-node-label", "", "label by which the GPU driver's manager evicts the DRA plugin from a node (`key=value`)")
	flags.StringArrayVar(&options.MetricSeries, "runtime-metrics-series", nil, "have Prometheus also keep the series whose names match `PATTERN`")
	flags.StringArrayVar(&options.MetricNamespaces, "runtime-metrics-namespace", nil, "have Prometheus also load the monitors in `NAMESPACE`")
	return file
}
