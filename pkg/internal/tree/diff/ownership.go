package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const refusesToAdopt = "which Helm refuses to adopt unless it is told to"

// ownedByOldRelease finds objects that still have the mark of a release when Helm installs them in another.
func ownedByOldRelease(_ context.Context, c *comparison, former *model.Unit) (hazards []Hazard) {
	claimed := slices.DeleteFunc(slices.Clone(c.before.held[former]), func(old *owned) bool { return !c.isInTheWay(old) })
	for _, group := range grouped(claimed, c.newHolder) {
		objects, heir := objectsOf(group), c.newHolder(group[0])
		isDeleted := slices.ContainsFunc(group, func(old *owned) bool { return c.fate(old).Fate == apply.Deleted })
		message := fmt.Sprintf("the release %s in %s still owns %s (%s), %s",
			former.ReleaseName(), releaseNamespace(former), markup.Count(len(objects), "object"), markup.FirstFew(durableFirst(objects)), refusesToAdopt)
		if isDeleted {
			message += "; " + c.aboutLosing(former, heir)
		} else if c.upgradeOf(former) == nil {
			message += "; " + c.after.tree.Tool().Name + " leaves the old release, and uninstalling that deletes its objects even once they are adopted"
		}
		hazards = append(hazards, Hazard{Place: placeOf(heir), Objects: membersOf(objects), Message: message, Remedy: c.stepsToMove(former, heir, isDeleted)})
	}
	return hazards
}

// ownedByNoRelease finds objects that Helm has created without the mark of a release, and is now to put into one.
func ownedByNoRelease(_ context.Context, c *comparison, former *model.Unit) (hazards []Hazard) {
	unmarked := slices.DeleteFunc(slices.Clone(c.before.held[former]), func(old *owned) bool {
		isMarked := slices.ContainsFunc(c.before.holders(old.identity), func(o *owned) bool { return o.IsInRelease() })
		return isMarked || !old.OutlastsSync() || !c.needsMark(old)
	})
	for _, group := range grouped(unmarked, c.newHolder) {
		objects := objectsOf(group)
		hazards = append(hazards, Hazard{
			Place: placeOf(c.newHolder(group[0])), Objects: membersOf(objects), Remedy: c.adopting(),
			Message: fmt.Sprintf("no release owns what came as a hook or from crds/ (%s), %s", markup.FirstFew(durableFirst(objects)), refusesToAdopt),
		})
	}
	return hazards
}

func (c *comparison) newHolder(old *owned) *model.Unit { return c.after.objects[old.identity].unit }

func objectsOf(all []*owned) (objects []Object) {
	for _, object := range all {
		objects = append(objects, objectOf(object.identity))
	}
	return objects
}

// needsMark reports whether an object of the old side goes to a release that takes only what is marked as its own.
func (c *comparison) needsMark(old *owned) bool {
	current := c.after.objects[old.identity]
	return current != nil && current.IsInRelease() && !current.unit.Spec.Policy.Adopts()
}

// isInTheWay reports whether an object of a release is still in the cluster when another, which does not adopt, first has it.
func (c *comparison) isInTheWay(old *owned) bool {
	if old.unit.Spec.IsApplication() || !old.IsInRelease() || !c.needsMark(old) {
		return false
	}
	heir, former := c.newHolder(old), c.upgradeOf(old.unit)
	if slices.ContainsFunc(c.before.holders(old.identity), func(earlier *owned) bool { return earlier.IsInRelease() && isSameRelease(earlier.unit, heir) }) {
		return false
	}
	return former == nil || (c.stillHeld(old) == nil && (c.fate(old).Fate == apply.Left || !c.after.tree.ComesAfter(heir, former)))
}

// aboutLosing says how a release deletes objects that go to another.
func (c *comparison) aboutLosing(former, heir *model.Unit) string {
	switch current := c.upgradeOf(former); {
	case current == nil:
		return "Flux uninstalls the old release, which deletes what moves even once that is adopted"
	case c.after.tree.ComesAfter(heir, current):
		return "the old release's upgrade deletes what moves before the new release creates it again"
	}
	return "the old release's upgrade deletes what moves even once that is adopted"
}

// stepsToMove words how objects get from one release to another without being deleted. isDeleted is true if nothing protects them yet.
func (c *comparison) stepsToMove(former, heir *model.Unit, isDeleted bool) string {
	const annotate = "protect what moves in the cluster, with kubectl annotate -n NAMESPACE KIND NAME helm.sh/resource-policy=keep"
	var forget string
	if !slices.ContainsFunc(c.after.tree.Units, func(unit *model.Unit) bool { return isSameRelease(former, unit) }) {
		forget = fmt.Sprintf(", and then remove only the old release's record, with kubectl delete secret -n %s -l owner=helm,name=%s", releaseNamespace(former), former.ReleaseName())
	}
	keep := "annotate what moves with " + former.Spec.Policy.Protection() + " " + c.beforehand()
	switch adopts, stays := heir.Spec.Policy.Adopts(), c.upgradeOf(former) != nil; {
	case adopts && stays:
		return "before you push, " + annotate + "; or " + keep + ", and leave the annotation on"
	case adopts && c.isGone(former):
		return "before you push, run flux suspend helmrelease " + former.Name + " in Flux's namespace, so that Flux deletes it and uninstalls nothing; let the new release adopt the objects" + forget
	case adopts:
		return keep
	case !stays:
		return "keep the release's name and namespace; or " + c.adopting() + forget
	case isDeleted:
		return annotate + ", and then " + c.adopting()
	}
	return c.adopting()
}

func (c *comparison) adopting() string {
	return "deploy once with --take-ownership, which " + c.after.tree.Tool().Name + " hands on to Helm"
}
