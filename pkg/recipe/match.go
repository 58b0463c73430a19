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

// match returns the overlays to apply for the criteria, in order.
func (c *Catalog) match(asked Criteria) (applied []*overlay, warnings []string, err error) {
	wanted := asked.Specific()
	// Which rules hold depends on the overlays, and the strict ones find the most.
	applied, err = c.withAncestors(c.leaves(c.fitting(wanted, withoutNodes)))
	isStrict := rulesOf(applied).StrictMatching
	if isStrict {
		wanted = withoutNodes(wanted)
	} else {
		applied, err = c.withAncestors(c.fitting(wanted, maps.Clone))
	}
	if len(wanted) == 0 || asked.Nodes < 0 {
		return nil, nil, problem.New(problem.Position{}, "the criteria select nothing",
			"give a service, an accelerator, an intent, an os, a platform or a positive number of nodes; or name an overlay")
	} else if err != nil {
		return nil, nil, err
	}
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !slices.ContainsFunc(applied, func(o *overlay) bool { return o.specific()[name] == wanted[name] }) {
			warning := fmt.Sprintf("no overlay used %s=%s: %s", name, wanted[name], c.whyUnused(name, wanted))
			warnings = append(warnings, warning)
			problems.Add(problem.Position{}, warning, "change the criteria, or add an overlay for them")
		}
	}
	if !isStrict {
		return applied, warnings, c.checkSpelling(asked)
	}
	return applied, nil, cmp.Or(c.checkOS(wanted, applied), problems.Err())
}

// checkSpelling refuses each value that no overlay has. One that AICR takes may be without an overlay: it describes a
// cluster that needs nothing of its own. Where no overlay has the criterion at all, none can be missed, and only a slip counts.
func (c *Catalog) checkSpelling(asked Criteria) error {
	var problems problem.List
	wanted := withoutNodes(asked.Specific())
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		choices := c.Choices(name)
		if known := criteria.Known(name, choices); !slices.Contains(known, wanted[name]) && (len(choices) > 0 || criteria.Meant(wanted[name], known) != "") {
			problems.Add(problem.Position{}, fmt.Sprintf("unknown %s %q: no overlay has it", name, wanted[name]), problem.Suggest(wanted[name], known))
		}
	}
	return problems.Err()
}

// fitting returns the overlays whose criteria, as far as they count, are all wanted: the less specific first, then by name.
func (c *Catalog) fitting(wanted map[string]string, counting func(map[string]string) map[string]string) []*overlay {
	var matches []*overlay
	for _, o := range c.overlays {
		if o.Spec.Criteria != nil && includes(wanted, counting(o.specific())) {
			matches = append(matches, o)
		}
	}
	slices.SortFunc(matches, func(a, b *overlay) int {
		return cmp.Or(len(counting(a.specific()))-len(counting(b.specific())), cmp.Compare(a.Metadata.Name, b.Metadata.Name))
	})
	return matches
}

// leaves returns the overlays that are no ancestor of another among them.
func (c *Catalog) leaves(overlays []*overlay) []*overlay {
	ancestors := map[*overlay]bool{}
	for _, o := range overlays {
		// A chain with a fault has no ancestors here. It stays, and is refused later.
		chain, _ := c.withAncestors([]*overlay{o})
		for _, link := range chain {
			ancestors[link] = ancestors[link] || link != o
		}
	}
	return slices.DeleteFunc(slices.Clone(overlays), func(o *overlay) bool { return ancestors[o] })
}

// checkOS refuses criteria without an os if only overlays for an os have them all.
func (c *Catalog) checkOS(wanted map[string]string, applied []*overlay) error {
	if wanted["os"] != "" || slices.ContainsFunc(applied, func(o *overlay) bool { return includes(o.specific(), wanted) }) {
		return nil
	}
	systems := map[string]bool{}
	for _, o := range c.overlays {
		if specific := withoutNodes(o.specific()); specific["os"] != "" && len(specific) == len(wanted)+1 && includes(specific, wanted) {
			systems[specific["os"]] = true
		}
	}
	if len(systems) == 0 {
		return nil
	}
	return problem.New(problem.Position{}, "the overlays have these criteria only together with an os", "give one: "+strings.Join(slices.Sorted(maps.Keys(systems)), ", "))
}

func includes(all, part map[string]string) bool {
	for name, value := range part {
		if all[name] != value {
			return false
		}
	}
	return true
}

func withoutNodes(specific map[string]string) map[string]string {
	specific = maps.Clone(specific)
	delete(specific, "nodes")
	return specific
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
