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

// ownedByOldRelease finds objects that still have the mark of a release when Helm installs them in another.
func ownedByOldRelease(_ context.Context, c *comparison, former *model.Unit) (hazards []Hazard) {
	if former.Spec.IsApplication() {
		return nil
	}
	claimed := slices.DeleteFunc(slices.Clone(c.before.held[former]), func(old *owned) bool { return !c.isInTheWay(old) })
	for _, group := range grouped(claimed, func(old *owned) *model.Unit { return c.after.objects[old.identity].unit }) {
		var objects []Object
		for _, old := range group {
			objects = append(objects, objectOf(old.identity))
		}
		heir, tool := c.after.objects[group[0].identity].unit, c.after.tree.Tool().Name
		hazard := Hazard{
			Place: placeOf(heir), Objects: membersOf(objects),
			Message: fmt.Sprintf("the release %s in %s still owns %s (%s), which Helm refuses to adopt unless it is told to",
				releaseName(former), releaseNamespace(former), markup.Count(len(objects), "object"), markup.FirstFew(durableFirst(objects))),
		}
		adopt := "deploy once with --take-ownership, which " + tool + " hands on to Helm"
		if isSameRelease(former, c.after.units[former.Name]) {
			hazard.Remedy = adopt + "; what moves needs helm.sh/resource-policy: keep from an earlier change, or the old release deletes it"
		} else {
			hazard.Message += "; " + tool + " leaves the old release, and uninstalling that deletes its objects even once they are adopted"
			hazard.Remedy = fmt.Sprintf("keep the release's name and namespace; or %s, and then remove only the old release's record, "+
				"with kubectl delete secret -n %s -l owner=helm,name=%s", adopt, releaseNamespace(former), releaseName(former))
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

// isInTheWay reports whether an object of a release is still in the cluster when another, which does not adopt, first has it.
// Helm marks neither hooks nor what lies in crds/.
func (c *comparison) isInTheWay(old *owned) bool {
	isMarked := func(o *owned) bool { return o != nil && !o.IsHook && !o.Subject().InCRDsFolder }
	current, former := c.after.objects[old.identity], c.after.units[old.unit.Name]
	if !isMarked(old) || !isMarked(current) || current.unit.Spec.Policy.Adopts() || isSameRelease(old.unit, current.unit) {
		return false
	} else if earlier := c.heldBy(current.unit, c.before.objects[old.identity]); earlier != nil && isSameRelease(earlier.unit, current.unit) {
		return false
	}
	return !isSameRelease(old.unit, former) || (c.stillHeld(old) == nil && (c.fate(old).Fate == apply.Left || former.Wave >= current.unit.Wave))
}

func releaseNamespace(unit *model.Unit) string {
	return cmp.Or(unit.Spec.Destination.Namespace, "default")
}
