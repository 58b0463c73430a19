package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// handovers finds units that take over objects which their former unit deletes.
func handovers(c *comparison) (hazards []Hazard) {
	var pairs []pair
	handed := map[pair][]Object{}
	for _, change := range c.changes {
		if change.MovedFrom != "" && c.isDeletedOnTheWay(change) {
			handover := pair{change.old.unit, change.current.unit}
			if handed[handover] = append(handed[handover], change.Object); len(handed[handover]) == 1 {
				pairs = append(pairs, handover)
			}
		}
	}
	for _, handover := range pairs {
		hazards = append(hazards, c.handoverHazard(handover, handed[handover]))
	}
	return hazards
}

// isDeletedOnTheWay reports whether the former Application of a moved object deletes it, to any harm.
func (c *comparison) isDeletedOnTheWay(change Change) bool {
	former := change.old.unit
	remains := c.after.units[former.Name] != nil
	if !remains && former.Parent == nil && !c.after.tree.Tool().RunsHelm {
		policy, _ := former.Spec.ArgoCD()
		return policy.Cascades
	}
	fate := c.deletion(change.old).Fate
	return fate != apply.Left && !change.old.IsHook && (!remains || (fate == apply.Deleted && isDurable(change.Object)))
}

func (c *comparison) handoverHazard(handover pair, objects []Object) Hazard {
	former := handover.old.Name
	taken := fmt.Sprintf("it takes over %s from %s (%s)", markup.Count(len(objects), "object"), former, firstFew(durableFirst(objects)))
	hazard := Hazard{
		Place: placeOf(handover.current), Message: taken + ", and deleting " + former + " with cascade deletes what it still holds",
		Remedy: "keep the old name, or push without the cascade finalizer (--argocd-cascade-delete) first and rename in a later commit",
	}
	if !handover.old.Spec.IsApplication() {
		hazard.Message = taken + ", and Helm deletes what leaves a release"
		hazard.Remedy = "annotate what moves with helm.sh/resource-policy: keep in an earlier change"
	} else if c.after.units[former] != nil {
		hazard.Message = taken + ", which prunes what it still holds when it syncs"
		hazard.Remedy = "annotate what moves with argocd.argoproj.io/sync-options: Prune=false in an earlier commit"
	}
	return hazard
}

// relocation finds a unit whose objects are made anew, though they may hardly differ.
func relocation(_ context.Context, c *comparison, p pair) []Hazard {
	old, current := c.byUnit[p.old.Name], c.byUnit[p.current.Name]
	setting, from, to := p.relocation()
	if setting == "" {
		return nil
	}
	var replaced []Object
	fate := "stay behind"
	for _, gone := range old {
		if gone.current == nil && !gone.old.IsHook && slices.ContainsFunc(current, func(added Change) bool {
			return added.Action == Added && added.Object.Group == gone.Object.Group && added.Object.Kind == gone.Object.Kind
		}) {
			if replaced = append(replaced, gone.Object); gone.Action == Removed {
				fate = "are deleted"
			}
		}
	}
	if len(replaced) == 0 {
		return nil
	}
	return []Hazard{{
		Place:   placeOf(p.current),
		Message: fmt.Sprintf("its %s changes from %s to %s, so its objects are created anew, and the old ones %s: %s", setting, from, to, fate, firstFew(durableFirst(replaced))),
		Remedy:  "keep the " + setting + ", or plan for the interruption and copy the data of its volumes",
	}}
}

func durableFirst(objects []Object) []Object {
	return slices.Concat(slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !isDurable(o) }), slices.DeleteFunc(slices.Clone(objects), isDurable))
}
