package plan

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// applyEntry lays the cluster's entry in the site file, and the site's pins, over its recipe.
func (c *Cluster) applyEntry(s *site.Site) error {
	var problems problem.List
	entry := c.Entry
	change := func(name string, at problem.Position, apply func(*Component)) {
		if component, err := c.Find(name); problems.CollectAt(at, err) {
			apply(component)
		}
	}
	for _, name := range sortedKeys(entry.Values) {
		change(name, entry.Place.Field("values").At(name), func(component *Component) {
			component.siteValues = values.Merge(component.siteValues, entry.Values[name])
		})
	}
	for _, name := range sortedKeys(entry.Namespaces) {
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
	isHeld := func(name string) bool { return c.byName[name] != nil && c.byName[name].ArgoCD.Held }
	for _, component := range c.Components {
		problems.Collect(component.applyPin(s.Pins))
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

func (c *Component) applyPin(pins site.Pins) (err error) {
	version, pinned := pins.Versions[c.Name]
	switch shape := c.Shape(); {
	case !pinned:
	case shape == recipe.RepositoryChart:
		if err = helmchart.CheckExact(c.Name, version, address.IsOCI(c.Source)); err == nil {
			c.Version = version
		}
	case shape == recipe.GitChart || shape == recipe.GitKustomization:
		if err = naming.CheckRevision(version); err == nil {
			c.Tag, c.Version = version, ""
		}
	default:
		err = problem.New(problem.Position{}, c.Name+" comes from local files, which have no version to pin", "remove the pin")
	}
	return problem.At(pins.Place.Field("versions").At(c.Name), err)
}
