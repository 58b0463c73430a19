package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Criteria describe a kind of cluster.
type Criteria = criteria.Criteria

// Match composes the overlays that fit the criteria: the less specific first,
// equally specific ones by name, each after its ancestors. A criterion that
// none of them uses gets a warning.
func (c *Catalog) Match(query Criteria) (recipe *Recipe, warnings []string, err error) {
	for name, value := range query.Words() {
		*value = c.canonical(name, *value)
	}
	wanted := query.Specific()
	if len(wanted) == 0 || query.Nodes < 0 {
		return nil, nil, problem.New(problem.Position{}, "the criteria select nothing",
			"give a service, an accelerator, an intent, an os, a platform or a positive number of nodes; or name an overlay")
	}
	var matches []*overlay
	for _, candidate := range c.overlays {
		if candidate.matches(wanted) {
			matches = append(matches, candidate)
		}
	}
	slices.SortFunc(matches, func(a, b *overlay) int {
		return cmp.Or(len(a.specific())-len(b.specific()), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
	})
	applied, err := c.withAncestors(matches)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !slices.ContainsFunc(applied, func(o *overlay) bool { return o.specific()[name] == wanted[name] }) {
			warnings = append(warnings, fmt.Sprintf("no overlay used %s=%s: %s", name, wanted[name], c.whyUnused(name, wanted)))
		}
	}
	recipe, err = c.compose(applied, query)
	return recipe, warnings, err
}

// Chain composes the named overlay and its ancestors.
func (c *Catalog) Chain(name string) (*Recipe, error) {
	leaf := c.overlays[name]
	if leaf == nil {
		return nil, problem.New(problem.Position{}, fmt.Sprintf("unknown overlay %q", name), problem.Suggest(name, slices.Collect(maps.Keys(c.overlays))))
	}
	applied, err := c.withAncestors([]*overlay{leaf})
	if err != nil {
		return nil, err
	}
	var query Criteria
	if leaf.Spec.Criteria != nil {
		query = *leaf.Spec.Criteria
	}
	for name, value := range query.Words() {
		*value = c.canonical(name, *value)
	}
	return c.compose(applied, query)
}

// Choices returns the values that the overlays have for a criterion, or for
// "overlay" their names.
func (c *Catalog) Choices(criterion string) []string {
	choices := map[string]bool{}
	for name, o := range c.overlays {
		if criterion == "overlay" {
			choices[name] = true
		} else if value, ok := o.specific()[criterion]; ok {
			choices[value] = true
		}
	}
	return slices.Sorted(maps.Keys(choices))
}

// canonical also reads AICR's other spellings, unless the data uses them itself.
func (c *Catalog) canonical(criterion, value string) string {
	value = cmp.Or(strings.ToLower(strings.TrimSpace(value)), criteria.Any)
	synonym := map[string]string{
		"service=self-managed": criteria.Any, "service=self": criteria.Any, "service=vanilla": criteria.Any,
		"os=al2": "amazonlinux", "os=al2023": "amazonlinux",
	}[criterion+"="+value]
	if synonym == "" || slices.Contains(c.Choices(criterion), value) {
		return value
	}
	return synonym
}

func (o *overlay) specific() map[string]string {
	if o.Spec.Criteria == nil {
		return nil
	}
	specific := o.Spec.Criteria.Specific()
	for name, value := range specific {
		specific[name] = strings.ToLower(value)
	}
	return specific
}

func (o *overlay) matches(wanted map[string]string) bool {
	for name, value := range o.specific() {
		if wanted[name] != value {
			return false
		}
	}
	return o.Spec.Criteria != nil
}

// whyUnused names the overlay that came closest to using a criterion.
func (c *Catalog) whyUnused(criterion string, wanted map[string]string) string {
	var closest string
	var needs []string
	for _, name := range slices.Sorted(maps.Keys(c.overlays)) {
		specific := c.overlays[name].specific()
		var missing []string
		for _, other := range slices.Sorted(maps.Keys(specific)) {
			if specific[other] != wanted[other] {
				missing = append(missing, other+"="+specific[other])
			}
		}
		if specific[criterion] == wanted[criterion] && (closest == "" || len(missing) < len(needs)) {
			closest, needs = name, missing
		}
	}
	if closest != "" {
		return fmt.Sprintf("the closest, %s, also needs %s", closest, strings.Join(needs, " and "))
	}
	if choices := c.Choices(criterion); len(choices) > 0 {
		return "the data has " + strings.Join(choices, ", ")
	}
	return "none has that criterion"
}

// withAncestors returns base, then each overlay's chain root first, each overlay once.
func (c *Catalog) withAncestors(leaves []*overlay) ([]*overlay, error) {
	var applied []*overlay
	if base := c.overlays[baseOverlay]; base != nil {
		applied = append(applied, base)
	}
	for _, leaf := range leaves {
		var chain []*overlay
		for o := leaf; o != nil && !slices.Contains(applied, o); o = c.overlays[o.Spec.Base] {
			at := o.Place.Field("spec").At("base")
			if slices.Contains(chain, o) {
				return nil, problem.New(at, fmt.Sprintf("the overlay %s inherits from itself", o.Metadata.Name), "change the base of one overlay in the chain")
			}
			if o.Spec.Base != "" && c.overlays[o.Spec.Base] == nil {
				return nil, problem.New(at, fmt.Sprintf("unknown overlay %q", o.Spec.Base), problem.Suggest(o.Spec.Base, c.Choices("overlay")))
			}
			chain = append(chain, o)
		}
		slices.Reverse(chain)
		applied = append(applied, chain...)
	}
	return applied, nil
}
