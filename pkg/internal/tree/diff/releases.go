package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func releaseNamespace(unit *model.Unit) string {
	return cmp.Or(unit.Spec.Destination.Namespace, "default")
}

// chartName is empty for a release whose chart is not at hand.
func chartName(unit *model.Unit) string {
	chart, _ := unit.ReleasedChart()
	if metadata, err := helmchart.Metadata(chart.Files); err == nil {
		return metadata.Name
	}
	return ""
}

// isSameRelease reports whether Helm keeps two units under one name.
func isSameRelease(a, b *model.Unit) bool {
	return !a.Spec.IsApplication() && !b.Spec.IsApplication() && a.ReleaseName() == b.ReleaseName() && releaseNamespace(a) == releaseNamespace(b)
}

// upgradesInPlace reports whether one unit upgrades the release of the other in place. Flux does so only within one HelmRelease, and for one name of the chart.
func upgradesInPlace(old, current *model.Unit) bool {
	_, wasFlux := old.Flux()
	_, isFlux := current.Flux()
	return isSameRelease(old, current) && (!wasFlux || !isFlux || (old.Name == current.Name && chartName(old) == chartName(current)))
}

// isReinstalled reports whether a HelmRelease stays, and has Flux uninstall its release to install another.
func isReinstalled(old, current *model.Unit) bool {
	_, wasFlux := old.Flux()
	_, isFlux := current.Flux()
	return wasFlux && isFlux && old.Name == current.Name && !upgradesInPlace(old, current)
}

// isCreatedAnew reports whether an object goes with such an uninstall, and comes back.
func (c *comparison) isCreatedAnew(old, current *owned) bool {
	return isReinstalled(old.unit, current.unit) && c.fate(old).Fate == apply.Deleted
}

// upgradeOf returns the unit that upgrades the release of an old one, or nil.
func (c *comparison) upgradeOf(old *model.Unit) *model.Unit {
	units := c.after.tree.Units
	if i := slices.IndexFunc(units, func(unit *model.Unit) bool { return upgradesInPlace(old, unit) && !c.after.skipped[unit.Name] }); i >= 0 {
		return units[i]
	}
	return nil
}

// leavingRelease is deletion from a Helm release. An uninstall goes by the object as it was released, and an upgrade by the live one.
func (c *comparison) leavingRelease(object *owned) apply.Deletion {
	subject, current := object.Subject(), c.upgradeOf(object.unit)
	switch {
	case current == nil && c.changesTool():
		return apply.Helm{}.Delete(subject) // no tool uninstalls another's release
	case current == nil:
		return object.unit.Spec.Policy.Delete(subject)
	}
	deletion := current.Spec.Policy.Prune(subject, false)
	// All of Flux's releases apply as one field manager, so a new owner that comes first takes off a protection that it lacks.
	if heir := c.heir(object); heir != nil && object.IsInRelease() && heir.Method == update.ServerSide && !c.after.tree.ComesAfter(heir.unit, current) {
		return worse(deletion, current.Spec.Policy.Prune(heir.Subject(), false))
	}
	return deletion
}
