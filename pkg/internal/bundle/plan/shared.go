package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// addLayer lays values over those of the recipe, and over the layers before.
func (c *Component) addLayer(name string, v *values.Value) {
	c.siteValues, c.siteLayers = values.Merge(c.siteValues, v), append(c.siteLayers, layer{name, v})
}

// addShared is addLayer for values by component, of which the cluster may lack some.
func (c *Cluster) addShared(name string, byComponent map[string]*values.Value) {
	for _, key := range slices.Sorted(maps.Keys(byComponent)) {
		if component, err := c.Find(key); err == nil {
			component.addLayer(name, byComponent[key])
		}
	}
}

// applyOverrides lays the file of --overrides over a recipe, as a site does a ring's.
func (c *Cluster) applyOverrides(overrides site.Pins) error {
	var problems problem.List
	c.Inputs.Record("overrides", overrides.Sum)
	c.addShared("overrides file", overrides.Values)
	for _, component := range c.Components {
		problems.Collect(component.applyPins(overrides))
	}
	return problems.Err()
}

// checkShared refuses a version or values for a component that no cluster has.
func (p *Plan) checkShared() error {
	files := map[string]site.Pins{p.Overrides.Place.File: p.Overrides}
	if p.Site != nil {
		files[p.Site.Pins.Place.File], files[p.Site.Place.File] = p.Site.Pins, site.Pins{Values: p.Site.Values, Place: p.Site.Place}
	}
	known, aliases := map[string]bool{}, map[string]bool{}
	for _, cluster := range p.Clusters {
		if cluster.Entry != nil {
			files[cluster.Entry.Pins.Place.File] = cluster.Entry.Pins
		}
		for _, component := range cluster.Components {
			known[component.Name] = true
			for _, alias := range component.entry.Aliases {
				aliases[alias] = true
			}
		}
	}
	var problems problem.List
	refuse := func(place yamldoc.Place, name string) {
		message := fmt.Sprintf("no cluster has a component %q", name)
		if p.Site == nil {
			message = fmt.Sprintf("unknown component %q", name)
		}
		problems.Add(place.At(name), message, problem.Suggest(name, slices.Sorted(maps.Keys(known))))
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, name := range slices.Sorted(maps.Keys(files[file].Versions)) {
			if !known[name] {
				refuse(files[file].Place.Field("versions"), name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(files[file].Values)) {
			if !known[name] && !aliases[name] {
				refuse(files[file].Place.Field("values"), name)
			}
		}
	}
	return problems.Err()
}
