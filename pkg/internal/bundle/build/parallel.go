package build

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
)

// inParallel has the components that do not depend on each other share waves. The
// folders keep their numbers. What a disabled component depends on passes to its dependants.
// A component also waits for the one that brings the quota which its Pods need on GKE.
func (c *Cluster) inParallel() {
	dependsOn, standsFor := map[string][]string{}, map[string][]string{}
	for _, component := range c.Plan.Components {
		var names []string
		for _, name := range component.DependencyRefs {
			names = append(names, standsFor[name]...)
		}
		if holder := c.Plan.QuotaHolder(component); holder != nil && holder != component {
			names = append(names, holder.Name)
		}
		slices.Sort(names)
		names = slices.Compact(names)
		if dependsOn[component.Name], standsFor[component.Name] = names, names; component.Enabled {
			standsFor[component.Name] = []string{component.Name}
		}
	}
	for i, component := range c.Components {
		c.Components[i].DependsOn = dependsOn[component.Name]
	}
	c.Parallel = true
	deploy.SetWaves(c.Bundle)
}
