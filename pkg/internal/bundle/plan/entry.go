package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// applyEntry lays the cluster's entry in the site file, and the pins, over its recipe.
func (c *Cluster) applyEntry(s *site.Site) error {
	var problems problem.List
	entry := c.Entry
	change := func(name string, at problem.Position, apply func(*Component)) {
		if component, err := c.Find(name); problems.CollectAt(at, err) {
			apply(component)
		}
	}
	c.addShared("site, all clusters", s.Pins.Values)
	c.addShared("site, all clusters", s.Values)
	c.addShared("site, ring", entry.Pins.Values)
	for _, name := range slices.Sorted(maps.Keys(entry.Values)) {
		change(name, entry.Place.Field("values").At(name), func(component *Component) { component.addLayer("site", entry.Values[name]) })
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Namespaces)) {
		at, invalid := entry.Place.Field("namespaces").At(name), naming.CheckNamespace(entry.Namespaces[name])
		change(name, at, func(component *Component) {
			if invalid == nil {
				component.Namespace = entry.Namespaces[name]
			}
		})
		problems.CollectAt(at, invalid)
	}
	for i, name := range entry.Enable {
		at := entry.Place.AtItem("enable", i)
		change(name, at, func(component *Component) { component.setSwitch(true, at) })
	}
	for i, name := range entry.Disable {
		at := entry.Place.AtItem("disable", i)
		change(name, at, func(component *Component) {
			if on, _ := component.switched.Bool(); on {
				problems.Add(at, component.Name+" is both enabled and disabled", "keep one")
			}
			component.setSwitch(false, at)
		})
	}
	for i, name := range entry.Hold {
		change(name, entry.Place.AtItem("hold", i), func(component *Component) { component.ArgoCD.Held = true })
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Versions)) {
		if c.byName[name] == nil {
			problems.Add(entry.Place.Field("versions").At(name), fmt.Sprintf("the cluster %s has no component %q", entry.Name, name), problem.Suggest(name, slices.Sorted(maps.Keys(c.byName))))
		}
	}
	if entry.PinsFile != "" {
		c.Inputs.Record("pins", entry.Pins.Sum)
	}
	isHeld := func(name string) bool { return c.byName[name] != nil && c.byName[name].ArgoCD.Held }
	for _, component := range c.Components {
		problems.Collect(component.applyPins(entry.OwnPins(), entry.Pins, s.Pins))
		problems.Collect(component.resolveCluster(s))
		// Dependencies come first, so this reaches dependants of dependants.
		component.ArgoCD.Held = component.ArgoCD.Held || slices.ContainsFunc(component.DependencyRefs, isHeld)
	}
	return problems.Err()
}

// resolveCluster turns the name of another cluster of the site into its destination.
func (c *Component) resolveCluster(s *site.Site) error {
	block := &c.ArgoCD
	if block.Cluster == "" {
		return nil
	}
	host, err := s.Find(block.Cluster)
	if err == nil && block.Destination == (application.Target{}) {
		block.Destination, block.Cluster = host.Destination, ""
	}
	return problem.At(block.Place.At("cluster"), err)
}
