package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Ordered checks the names and dependencies and returns the components in
// deployment order. It returns them all even beside an error.
func (r *Recipe) Ordered() ([]*Component, error) {
	var problems problem.List
	byName := r.index(&problems)
	r.checkReferences(byName, &problems)

	// Components that the order leaves out follow it alphabetically, as in AICR.
	var preferred []*Component
	listed := map[*Component]bool{}
	for i := range r.Components {
		if c := &r.Components[i]; r.isMet(c) {
			preferred, listed[c] = append(preferred, c), true
		}
	}
	for _, name := range r.DeploymentOrder {
		if c := byName[name]; c != nil && !listed[c] {
			preferred, listed[c] = append(preferred, c), true
		}
	}
	for i := range r.Components {
		if c := &r.Components[i]; !listed[c] {
			preferred = append(preferred, c)
		}
	}
	if len(r.DeploymentOrder) > 0 || r.rules().Alphabetical {
		slices.SortStableFunc(preferred[len(listed):], func(a, b *Component) int { return cmp.Compare(a.Name, b.Name) })
	}

	ordered, stuck := sortByDependencies(preferred, byName)
	reportCycles(stuck, byName, &problems)
	// No order could satisfy a cycle, so there is no point in faulting this one for it.
	for _, c := range stuck {
		delete(byName, c.Name)
	}
	r.checkOrder(byName, &problems)
	return append(ordered, stuck...), problems.Err()
}

// isMet reports whether c is left out and keeps nothing waiting. It still gets
// a place before its dependants, since a site or a flag may turn it on.
func (r *Recipe) isMet(c *Component) bool {
	if c.Overrides == nil {
		return false
	}
	rules := r.rules()
	return rules.ExcludedIsMet && rules.OffSwitch(c.Overrides) != nil
}

func (r *Recipe) index(problems *problem.List) map[string]*Component {
	byName := make(map[string]*Component, len(r.Components))
	for i := range r.Components {
		c := &r.Components[i]
		at := c.Place.At("name")
		switch first := byName[c.Name]; {
		case c.Name == "":
			problems.Add(at, "the component has no name", "set name")
		case first != nil:
			problems.Add(at, fmt.Sprintf("duplicate component %q, first at %s", c.Name, first.Place.At("name")), "rename one, or merge the two")
		default:
			problems.CollectAt(at, naming.CheckRelease(c.Name))
			byName[c.Name] = c
		}
	}
	return byName
}

func (r *Recipe) checkReferences(byName map[string]*Component, problems *problem.List) {
	unknown := func(at problem.Position, name string) {
		problems.Add(at, fmt.Sprintf("unknown component %q", name), problem.Suggest(name, slices.Collect(maps.Keys(byName))))
	}
	for _, c := range r.Components {
		for i, name := range c.DependencyRefs {
			if byName[name] == nil {
				unknown(c.Place.AtItem("dependencyRefs", i), name)
			}
		}
	}
	seen := map[string]bool{}
	for i, name := range r.DeploymentOrder {
		if at := r.Place.AtItem("deploymentOrder", i); byName[name] == nil {
			unknown(at, name)
		} else if seen[name] {
			problems.Add(at, name+" is in deploymentOrder twice", "keep one")
		}
		seen[name] = true
	}
}

func (r *Recipe) checkOrder(byName map[string]*Component, problems *problem.List) {
	earlier := map[string]bool{}
	for i, name := range r.DeploymentOrder {
		if c := byName[name]; c != nil {
			for _, dependency := range c.DependencyRefs {
				if byName[dependency] != nil && !earlier[dependency] && !r.isMet(byName[dependency]) {
					problems.Add(r.Place.AtItem("deploymentOrder", i), fmt.Sprintf("deploymentOrder puts %s before %s, which it depends on", name, dependency),
						fmt.Sprintf("list %s above it, or remove deploymentOrder", dependency))
				}
			}
		}
		earlier[name] = true
	}
}

// sortByDependencies always takes the first component of preferred that is
// ready. What is stuck is in a cycle or behind one.
func sortByDependencies(preferred []*Component, byName map[string]*Component) (ordered, stuck []*Component) {
	waiting := make([]int, len(preferred))
	dependants := map[*Component][]int{}
	var ready []int
	for i, c := range preferred {
		for _, name := range c.DependencyRefs {
			if dependency := byName[name]; dependency != nil {
				waiting[i]++
				dependants[dependency] = append(dependants[dependency], i)
			}
		}
		if waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		next := preferred[ready[0]]
		ordered, ready = append(ordered, next), ready[1:]
		for _, i := range dependants[next] {
			if waiting[i]--; waiting[i] == 0 {
				position, _ := slices.BinarySearch(ready, i)
				ready = slices.Insert(ready, position, i)
			}
		}
	}
	for i, c := range preferred {
		if waiting[i] > 0 {
			stuck = append(stuck, c)
		}
	}
	return ordered, stuck
}

// reportCycles follows stuck dependencies until a component comes up again.
func reportCycles(stuck []*Component, byName map[string]*Component, problems *problem.List) {
	isStuck, visited := map[*Component]bool{}, map[*Component]bool{}
	for _, c := range stuck {
		isStuck[c] = true
	}
	for _, c := range stuck {
		var trail []string
		for !visited[c] {
			visited[c], trail = true, append(trail, c.Name)
			next := slices.IndexFunc(c.DependencyRefs, func(name string) bool { return isStuck[byName[name]] })
			c = byName[c.DependencyRefs[next]]
		}
		if start := slices.Index(trail, c.Name); start >= 0 {
			problems.Add(c.Place.At("dependencyRefs"), "dependency cycle: "+strings.Join(append(trail[start:], c.Name), " -> "), "remove one of these dependencies")
		}
	}
}
