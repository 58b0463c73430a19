package plan

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
)

// settleFacts works out what the rules for named components may know, and leaves out those that would serve nothing.
func (c *Cluster) settleFacts() {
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
	if label.Key != "" && !slices.ContainsFunc(c.Enabled(), func(component *Component) bool { return component.derivation.UsesLabel(c.facts) }) {
		c.warn(label.At.String() + " has no effect: it takes a recipe of aicr.run with both the GPU operator and the DRA driver")
	}
}
