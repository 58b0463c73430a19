package diff

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// recreations returns the hazards of Applications whose objects are made anew, though they may hardly differ.
func (c *comparison) recreations(changes []Change, pairs []pair) []Hazard {
	byApplication := map[string][]Change{}
	var handovers []pair
	handed := map[pair][]Object{}
	for _, change := range changes {
		byApplication[change.Application] = append(byApplication[change.Application], change)
		if change.MovedFrom != "" && c.isDeletedOnTheWay(change) {
			handover := pair{change.old.app, change.current.app}
			if handed[handover] = append(handed[handover], change.Object); len(handed[handover]) == 1 {
				handovers = append(handovers, handover)
			}
		}
	}
	var hazards []Hazard
	for _, handover := range handovers {
		hazards = append(hazards, c.handoverHazard(handover, handed[handover]))
	}
	for _, p := range pairs {
		hazards = append(hazards, relocationHazards(p, byApplication[p.old.Name], byApplication[p.current.Name])...)
	}
	return hazards
}

// isDeletedOnTheWay reports whether the former Application of a moved object deletes it, to any harm.
func (c *comparison) isDeletedOnTheWay(change Change) bool {
	former := change.old.app
	remains := c.after.apps[former.Name] != nil
	if !remains && former.Parent == nil && !c.after.Tool().RunsHelm {
		return former.Spec.ArgoCD.Cascades
	}
	action, _ := c.deletion(change.old)
	return action != Left && !change.old.treatment().IsHook && (!remains || (action == Removed && isDurable(change.Object)))
}

func (c *comparison) handoverHazard(handover pair, objects []Object) Hazard {
	former := handover.old.Name
	taken := fmt.Sprintf("it takes over %s from %s (%s)", markup.Count(len(objects), "object"), former, firstFew(durableFirst(objects)))
	hazard := Hazard{
		Name: recreate, Place: placeOf(handover.current), Message: taken + ", and deleting " + former + " with cascade deletes what it still holds",
		Remedy: "keep the old name, or push without the cascade finalizer (--argocd-cascade-delete) first and rename in a later commit",
	}
	if c.after.Tool().RunsHelm {
		hazard.Message = taken + ", and Helm deletes what leaves a release"
		hazard.Remedy = "annotate what moves with helm.sh/resource-policy: keep in an earlier change"
	} else if c.after.apps[former] != nil {
		hazard.Message = taken + ", which prunes what it still holds when it syncs"
		hazard.Remedy = "annotate what moves with argocd.argoproj.io/sync-options: Prune=false in an earlier commit"
	}
	return hazard
}

// relocationHazards takes the changes under the Application's old name and under its new one.
func relocationHazards(p pair, old, current []Change) []Hazard {
	setting, from, to := p.relocation()
	if setting == "" {
		return nil
	}
	var replaced []Object
	fate := "stay behind"
	for _, gone := range old {
		if gone.current == nil && !gone.old.treatment().IsHook && slices.ContainsFunc(current, func(added Change) bool {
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
		Name: recreate, Place: placeOf(p.current),
		Message: fmt.Sprintf("its %s changes from %s to %s, so its objects are created anew, and the old ones %s: %s", setting, from, to, fate, firstFew(durableFirst(replaced))),
		Remedy:  "keep the " + setting + ", or plan for the interruption and copy the data of its volumes",
	}}
}

func durableFirst(objects []Object) []Object {
	return slices.Concat(slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !isDurable(o) }), slices.DeleteFunc(slices.Clone(objects), isDurable))
}
