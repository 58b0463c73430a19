package plan

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// settleFacts works out what the rules for named components may know, and leaves out those that would serve nothing.
func (c *Cluster) settleFacts(known quirks.Table) error {
	label := c.scheduling.EvictionLabel()
	c.facts = quirks.Cluster{Versions: map[string]string{}, LabelKey: label.Key, LabelValue: label.Value}
	for _, component := range c.Components {
		if component.Enabled {
			c.facts.Versions[component.Name] = cmp.Or(component.Version, component.Tag)
		}
		if component.Namespace != "" {
			c.facts.Namespaces = append(c.facts.Namespaces, component.Namespace)
		}
	}
	c.facts.Namespaces = sortedSet(c.facts.Namespaces)
	for _, component := range c.Enabled() {
		if needs := component.derivation.OnlyWith; !needs.Holds(c.facts) {
			component.Enabled, component.decidedBy = false, nil
			delete(c.facts.Versions, component.Name)
			c.remarks.Notes = append(c.remarks.Notes, component.Name+" is left out: it is of use only with all of "+needs.String())
		}
	}
	switch {
	case label.Key == "":
	case !slices.ContainsFunc(c.Enabled(), func(component *Component) bool { return known.Components[component.Name].UsesLabel(c.facts) }):
		c.warn(label.At.String() + " has no effect: it takes a recipe of aicr.run with both the GPU operator and the DRA driver")
	case !c.Rules.Derives:
		return problem.New(label.At, "the DRA plugin would not be evicted, since only a recipe of aicr.run gets the label", "set apiVersion: "+generation.Current+" in the recipe, or leave the label out")
	}
	return nil
}
