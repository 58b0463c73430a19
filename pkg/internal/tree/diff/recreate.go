package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// handovers finds objects that a unit deletes, though another takes them over or holds them too.
func handovers(_ context.Context, c *comparison, former *model.Unit) (hazards []Hazard) {
	handed := slices.DeleteFunc(slices.Clone(c.losses[former]), func(l loss) bool { return !c.isHarmfulHandover(l) })
	for _, group := range grouped(handed, func(l loss) *model.Unit { return c.heir(l.object).unit }) {
		hazards = append(hazards, c.handoverHazard(group))
	}
	return hazards
}

func (c *comparison) isHarmfulHandover(l loss) bool {
	object := l.object
	// A Namespace that was shared has a hazard of its own, and no other cause to tell.
	if c.heir(object) == nil || (object.IsCore("Namespace") && c.isShared(object)) {
		return false
	}
	if !object.unit.Spec.IsApplication() {
		return !c.isInTheWay(object) // which is a hazard of its own
	}
	return c.after.units[object.unit.Name] == nil || (l.Fate == apply.Deleted && (isDurable(objectOf(object.identity)) || definesCascade(object)))
}

// definesCascade reports whether an object is, or generates, an Application that is deleted with cascade.
func definesCascade(object *owned) bool {
	return slices.ContainsFunc(object.unit.Children, func(child *model.Unit) bool {
		definition := cmp.Or(child.Set, child.Definition)
		return definition != nil && definition.Outline == object.Outline && cascades(child)
	})
}

func (c *comparison) handoverHazard(handed []loss) Hazard {
	var objects []Object
	for _, l := range handed {
		objects = append(objects, objectOf(l.object.identity))
	}
	first := handed[0].object
	former, isShared, wording := first.unit, c.isShared(first), "it takes over %s from %s (%s)"
	if isShared {
		wording = "it shares %s with %s (%s)"
	}
	slices.SortFunc(objects, compareObjects)
	taken := fmt.Sprintf(wording, markup.Count(len(objects), "object"), former.Name, markup.FirstFew(durableFirst(objects)))
	hazard := Hazard{Place: placeOf(c.heir(first).unit), Objects: membersOf(objects), Message: taken + ", and deleting " + former.Name + " with cascade deletes what it still holds"}
	switch {
	case !former.Spec.IsApplication():
		hazard.Message, hazard.Remedy = taken+", and "+c.aboutLosing(former, c.heir(first).unit), c.stepsToMove(former, c.heir(first).unit, true)
	case c.after.units[former.Name] != nil:
		hazard.Message = taken + ", which prunes what it still holds when it syncs"
		hazard.Remedy = "annotate what moves with argocd.argoproj.io/sync-options: Prune=false in an earlier commit"
	case isShared:
		hazard.Remedy = "annotate what they share with " + former.Spec.Policy.Protection() + " in an earlier commit"
	case former.Set != nil:
		hazard.Remedy = "keep the old name, or " + preserveResources
	default:
		hazard.Remedy = "keep the old name, or push without the cascade finalizer (--argocd-cascade-delete) first and rename in a later commit"
	}
	return hazard
}

// relocation finds a unit whose objects are made anew, though they may hardly differ.
func relocation(_ context.Context, c *comparison, p pair) []Hazard {
	old, current := c.byUnit[p.old.Name], c.byUnit[p.current.Name]
	setting, from, to := p.relocation()
	if setting == "" {
		return nil
	} else if isReinstalled(p.old, p.current) {
		return c.reinstallation(p)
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
		Objects: membersOf(replaced),
		Message: fmt.Sprintf("its %s changes from %s to %s, so its objects are created anew, and the old ones %s: %s", setting, cmp.Or(from, "none"), cmp.Or(to, "none"), fate, markup.FirstFew(durableFirst(replaced))),
		Remedy:  keep(setting, from) + ", or plan for the interruption and copy the data of its volumes",
	}}
}

// keep words the first remedy for a relocation. A release's name mostly changes with another name, so it says what holds it.
func keep(setting, old string) string {
	if setting == releaseName {
		return "set releaseName: " + old + " to keep the release name"
	}
	return "keep the " + setting
}

// movedApplication finds one that keeps its name, and so seems to keep its objects.
func movedApplication(_ context.Context, c *comparison, p pair) []Hazard {
	var deleted []Object
	for _, l := range c.losses[p.old] {
		deleted = append(deleted, objectOf(l.object.identity))
	}
	if p.old.Name != p.current.Name || p.old.Namespace == p.current.Namespace || p.old.Parent == nil || len(deleted) == 0 {
		return nil
	}
	return []Hazard{{
		Place: placeOf(p.current), Objects: membersOf(deleted),
		Message: fmt.Sprintf("the Application moves from the namespace %s to %s, so the old one is deleted, and with it %s", p.old.Namespace, p.current.Namespace, markup.FirstFew(durableFirst(deleted))),
		Remedy:  "keep its namespace, or take off its cascade finalizer " + c.beforehand(),
	}}
}

// reinstallation is relocation for a release that Flux uninstalls first, and so deletes even what keeps its name.
func (c *comparison) reinstallation(p pair) []Hazard {
	var deleted []Object
	for _, l := range c.losses[p.old] {
		deleted = append(deleted, objectOf(l.object.identity))
	}
	if len(deleted) == 0 {
		return nil
	}
	setting, from, to := p.relocation()
	return []Hazard{{
		Place: placeOf(p.current), Objects: membersOf(deleted),
		Message: fmt.Sprintf("its %s changes from %s to %s, so Flux uninstalls the release and installs it anew, which deletes %s", setting, from, to, markup.FirstFew(durableFirst(deleted))),
		Remedy:  keep(setting, from) + ", or annotate what must stay with " + p.old.Spec.Policy.Protection() + " " + c.beforehand(),
	}}
}

func durableFirst(objects []Object) []Object {
	return slices.Concat(slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !isDurable(o) }), slices.DeleteFunc(slices.Clone(objects), isDurable))
}
