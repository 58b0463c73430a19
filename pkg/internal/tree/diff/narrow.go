package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// narrow drops what does not bear on the cluster that the user has asked for. Of a unit that only leads
// there, that is all but its own hazards, its AppProjects, and the Applications that lead on.
func (c *comparison) narrow(hazards []Hazard) []Hazard {
	scopeOf := func(name string) model.Scope {
		if unit := cmp.Or(c.after.units[name], c.before.units[name]); unit != nil {
			return unit.Scope
		}
		return model.Wanted
	}
	isAside := func(place Place, object Object) bool {
		switch scope := scopeOf(place.Application); {
		case scope != model.Leading || object == (Object{}):
			return scope == model.Aside
		case object.Group == "argoproj.io" && object.Kind == "Application":
			return scopeOf(object.Name) == model.Aside
		}
		return object.Group != "argoproj.io" || (object.Kind == "AppProject" && !c.usesProject(object.Name))
	}
	c.changes = slices.DeleteFunc(c.changes, func(change Change) bool { return isAside(change.Place, change.Object) })
	c.pairs = slices.DeleteFunc(c.pairs, func(p pair) bool { return p.current.Scope != model.Wanted })
	// A root's own hazard is told on the cluster of its Argo CD, wherever it deploys to.
	isWanted := map[string]bool{}
	for _, unit := range slices.Concat(c.before.tree.Units, c.after.tree.Units) {
		all, isSeen := isWanted[unit.Cluster]
		isWanted[unit.Cluster] = unit.Scope == model.Wanted && (all || !isSeen)
	}
	return slices.DeleteFunc(hazards, func(h Hazard) bool {
		if isWanted[h.Cluster] {
			return false
		} else if len(h.units) > 0 {
			return !slices.ContainsFunc(h.units, func(unit *model.Unit) bool { return unit.Scope != model.Aside })
		}
		return isAside(h.Place, h.Object)
	})
}

func (c *comparison) usesProject(name string) bool {
	return slices.ContainsFunc(slices.Concat(c.before.tree.InScope(), c.after.tree.InScope()), func(unit *model.Unit) bool { return unit.Spec.Project == name })
}

// markNewClusters marks what is added to a cluster that had nothing, and what the new Applications above that add.
func (c *comparison) markNewClusters() {
	had, isOfNew := map[string]bool{}, map[string]bool{}
	for _, unit := range c.before.tree.Units {
		had[unit.Cluster] = true
	}
	for _, unit := range c.after.tree.Units {
		for above := unit; !had[unit.Cluster] && above != nil && c.before.units[above.Name] == nil; above = above.Parent {
			isOfNew[above.Name] = true
		}
	}
	for i, change := range c.changes {
		c.changes[i].isOfNewCluster = change.Action == Added && isOfNew[change.Application]
	}
}
