package diff

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const preserveResources = "give the ApplicationSet syncPolicy.preserveResourcesOnDeletion, and its template no finalizer, in an earlier commit"

// setKey tells ApplicationSets apart. Those that are applied by hand from two folders may be for two Argo CDs.
type setKey struct{ installation, cluster, folder, namespace, name string }

// setOf is zero for a unit that is not generated.
func setOf(unit *model.Unit) setKey {
	if unit.Set == nil {
		return setKey{}
	}
	key := setKey{installation: unit.Installation, namespace: unit.Namespace, name: unit.Set.Name}
	if unit.Parent == nil {
		key.folder = path.Dir(unit.Set.File)
	} else {
		key.cluster = unit.Parent.Cluster
	}
	return key
}

// newlyContested returns the ApplicationSets that have definitions which differ only on the new side.
// Whichever is applied last deletes the Applications of the other.
func newlyContested(before, after *model.Tree) map[setKey]bool {
	contestedIn := func(tree *model.Tree) map[setKey]bool {
		digests, contested := map[setKey]string{}, map[setKey]bool{}
		for _, unit := range tree.Units {
			if key := setOf(unit); unit.Set != nil {
				contested[key] = contested[key] || (digests[key] != "" && digests[key] != unit.Set.Digest)
				digests[key] = unit.Set.Digest
			}
		}
		return contested
	}
	old, current := contestedIn(before), contestedIn(after)
	maps.DeleteFunc(current, func(key setKey, _ bool) bool { return old[key] })
	return current
}

// endingOfGenerated is ending for an Application that goes with its ApplicationSet, or once that no longer generates it.
func (c *comparison) endingOfGenerated(unit *model.Unit) apply.Deletion {
	withSet := left("its ApplicationSet is deleted by hand")
	if unit.Parent != nil {
		withSet = c.worstFate(&owned{Object: *unit.Set, unit: unit.Parent})
	}
	switch set := c.currentSet(unit); {
	case set == nil || c.isStillGenerated(unit):
		return withSet
	case slices.Contains([]string{"create-only", "create-update"}, yamldoc.Scalar(set.Whole().Place.Node, "spec", "syncPolicy", "applicationsSync")):
		return worse(left("its ApplicationSet deletes no Application"), withSet)
	}
	return apply.Deletion{Fate: apply.Deleted}
}

func (c *comparison) isStillGenerated(unit *model.Unit) bool {
	current := c.after.units[unit.Name]
	return current != nil && current.Set != nil && current.Set.Name == unit.Set.Name && !c.contested[setOf(unit)]
}

// currentSet returns the ApplicationSet of an old unit as the new side has it, or nil.
func (c *comparison) currentSet(unit *model.Unit) *model.Object {
	if unit.Parent != nil {
		if set := c.after.objects[c.before.scopes.identify(unit.Parent, *unit.Set)]; set != nil {
			return &set.Object
		}
	}
	for _, object := range slices.Backward(c.after.tree.RootObjects[unit.Installation]) {
		if object.IsArgo("ApplicationSet") && object.Name == unit.Set.Name {
			return &object
		}
	}
	return nil
}

// regenerated finds Applications that both sides have, and that their old ApplicationSet deletes with cascade.
func regenerated(c *comparison) (hazards []Hazard) {
	all := slices.DeleteFunc(slices.Clone(c.before.tree.Units), func(unit *model.Unit) bool {
		return unit.Set == nil || c.after.units[unit.Name] == nil || c.isStillGenerated(unit) || !cascades(unit) || c.ending(unit).Fate == apply.Left
	})
	for _, group := range grouped(all, setOf) {
		var names []string
		for _, unit := range group {
			names = append(names, unit.Name)
		}
		set := "the ApplicationSet " + group[0].Set.Name
		hazard := Hazard{
			Place: placeOfGenerated(group), Objects: definitionsOf(group), units: group,
			Message: set + " gives up " + markup.FirstFew(names) + ", and deletes with cascade what it gives up, before another can take it over",
			Remedy:  "keep the ApplicationSet as it is, or " + preserveResources,
		}
		if c.contested[setOf(group[0])] {
			hazard.Message = set + " gets a second definition, and applying that deletes " + markup.FirstFew(names) + " with cascade"
			hazard.Remedy = "give the new ApplicationSet a name of its own"
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

// placeOfGenerated is where a hazard of one ApplicationSet's Applications is told, which may be on many clusters.
func placeOfGenerated(units []*model.Unit) Place {
	switch first := units[0]; {
	case len(units) == 1:
		return placeOf(first)
	case first.Parent != nil:
		return placeOf(first.Parent)
	default:
		return placeOfRootSet(first)
	}
}

// placeOfRootSet is that of the ApplicationSet of a unit without a parent.
func placeOfRootSet(unit *model.Unit) Place {
	return Place{Cluster: unit.HomeCluster, Application: strings.TrimSuffix(unit.Set.Name+"@"+unit.Installation, "@")}
}
