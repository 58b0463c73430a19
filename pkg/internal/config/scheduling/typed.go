package scheduling

import (
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
)

// Typed returns the settings that are made, by flag and as they are typed.
func (f Flags) Typed() map[string][]string {
	typed := map[string][]string{
		"system-node-selector": f.SystemNodeSelector, "system-node-toleration": f.SystemNodeTolerations,
		"accelerated-node-selector": f.AcceleratedNodeSelector, "accelerated-node-toleration": f.AcceleratedNodeTolerations,
		"workload-selector": f.WorkloadSelector,
	}
	for flag, value := range map[string]string{
		"workload-gate": f.WorkloadGate, "storage-class": f.StorageClass, "shared-storage-class": f.SharedStorageClass, "dra-eviction-node-label": f.DRAEvictionNodeLabel,
	} {
		if value != "" {
			typed[flag] = []string{value}
		}
	}
	if f.Nodes != 0 {
		typed["nodes"] = []string{strconv.Itoa(f.Nodes)}
	}
	return typed
}

// PathsOf returns, by flag, the paths to which it writes in the values of an entry's component.
func PathsOf(entry registry.Entry) map[string][]string {
	nodes := entry.NodeScheduling
	return map[string][]string{
		"system-node-selector": nodes.System.SelectorPaths, "system-node-toleration": nodes.System.TolerationPaths,
		"accelerated-node-selector": nodes.Accelerated.SelectorPaths, "accelerated-node-toleration": nodes.Accelerated.TolerationPaths,
		"workload-selector": entry.PodScheduling.Workload.SelectorPaths, "workload-gate": nodes.Accelerated.TaintTextPaths,
		"nodes": nodes.NodeCountPaths, "storage-class": entry.StorageClassPaths, "shared-storage-class": entry.SharedStorageClassPaths,
	}
}
