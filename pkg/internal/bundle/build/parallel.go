package build

import "slices"

// InParallel has the components that do not depend on each other share waves. The
// folders keep their numbers. What a disabled component depends on passes to its dependants.
func (c *Cluster) InParallel() {
	dependsOn, standsFor := map[string][]string{}, map[string][]string{}
	for _, component := range c.Plan.Components {
		var names []string
		for _, name := range component.DependencyRefs {
			names = append(names, standsFor[name]...)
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
	c.SetWaves()
}
