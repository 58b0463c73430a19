package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// threat is one way in which the data of an object is deleted. Its reason goes on from "the data of X".
type threat struct {
	object         model.Identity
	reason, remedy string
}

// lostData gives one hazard for each way in which a unit deletes data.
func lostData(ctx context.Context, c *comparison, unit *model.Unit) (hazards []Hazard) {
	var threats []threat
	for _, l := range c.losses[unit] {
		threats = append(threats, c.threatsOfDeleting(l.object, c.reasonOf(l), "")...)
	}
	stores := slices.DeleteFunc(slices.Clone(c.before.held[unit]), func(o *owned) bool { return !mayHoldData(o.Object) && !o.IsCore("Namespace") })
	for _, old := range stores {
		if current := c.after.objects[old.identity]; current != nil {
			threats = append(threats, c.threatsOfApplying(ctx, old, current)...)
		} else if lacksTheSame(unit, c.after.units[unit.Name]) && c.deletion(old).Fate != apply.Left {
			threats = append(threats, c.threatsOfDeleting(old, "can be deleted, since it leaves the part of the Application that is checked", "")...)
		}
	}
	if current := c.after.units[unit.Name]; len(stores) > 0 && current != nil && c.canSkew(pair{old: unit, current: current}) {
		threats = append(threats, c.threatsOfSkew(ctx, unit, stores)...)
	}
	var firsts []threat
	for _, ofObject := range grouped(threats, func(t threat) model.Identity { return t.object }) {
		firsts = append(firsts, ofObject[0])
	}
	for _, group := range grouped(firsts, func(t threat) [2]string { return [2]string{t.reason, t.remedy} }) {
		var objects []Object
		for _, t := range group {
			objects = append(objects, objectOf(t.object))
		}
		hazard := Hazard{Place: placeOf(unit), Message: "the data of " + markup.FirstFew(objects) + " " + group[0].reason, Remedy: group[0].remedy}
		if len(objects) == 1 {
			hazard.Object = objects[0]
		} else {
			hazard.Objects = membersOf(objects)
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

// lacksTheSame reports whether both sides of a unit are rendered without one part, which is then unlikely to hold what leaves the rest.
func lacksTheSame(old, current *model.Unit) bool {
	return current != nil && isPartlyKnown(current) && slices.Equal(old.NotChecked, current.NotChecked)
}

// reasonOf says "can" of what the new side has too, since that is saved if its new unit is the first to sync.
func (c *comparison) reasonOf(l loss) string {
	unit, when := l.object.unit, "will be deleted"
	if c.after.objects[l.object.identity] != nil {
		when = "can be deleted"
	}
	if l.Fate == apply.Prunable {
		when += " once you prune, confirm or delete by hand"
	}
	switch goes := c.ending(unit).Fate != apply.Left; {
	case goes && unit.Spec.IsApplication():
		return when + ", since the Application is deleted with cascade"
	case goes:
		return when + ", since the release is uninstalled"
	case unit.Spec.IsApplication():
		return when + ", since Argo CD prunes what leaves the Application"
	}
	return when + ", since Helm deletes what leaves the release"
}

// threatsOfDeleting returns what is lost with an object. Without a remedy, it advises to keep the object.
func (c *comparison) threatsOfDeleting(object *owned, reason, remedy string) (threats []threat) {
	unit := object.unit
	if !object.IsCore("Namespace") {
		if !c.takesDataAlong(object) {
			return nil
		} else if remedy == "" && !isVolumeOrClaim(object.Object) {
			remedy = "to keep the claims, set persistentVolumeClaimRetentionPolicy.whenDeleted to Retain " + c.beforehand()
		}
		return []threat{{object.identity, reason, cmp.Or(remedy, c.protect(unit, "it"))}}
	}
	remedy = cmp.Or(remedy, c.protect(unit, "the Namespace"))
	for _, inside := range c.storesIn(object) {
		// What its own unit deletes has its own hazard, and needs its own remedy.
		if held := c.before.objects[inside]; held == nil || c.fate(held).Fate == apply.Left || !c.takesDataAlong(held) {
			threats = append(threats, threat{inside, reason + ", which includes the Namespace " + object.Name, remedy})
		}
	}
	return threats
}

// threatsOfApplying returns what is lost when an object that stays in Git is applied again.
func (c *comparison) threatsOfApplying(ctx context.Context, old, current *owned) []threat {
	unit, changes := current.unit, c.byUnit[current.unit.Name]
	// A change of hooks alone starts no sync in Argo CD.
	syncs := slices.ContainsFunc(changes, func(change Change) bool {
		changed := cmp.Or(change.old, change.current)
		return !changed.isDefinition && (!changed.IsHook || !unit.Spec.IsApplication())
	})
	isRenewed := syncs && unit.Spec.Policy.Renews(old.Subject(), current.Subject())
	switch {
	case isRenewed && current.IsHook && unit.Spec.IsApplication():
		return c.threatsOfDeleting(old, "will be deleted, since each sync deletes the Application's hooks", "take the hook annotation off")
	case isRenewed && current.IsHook:
		return c.threatsOfDeleting(old, "will be deleted, since each upgrade deletes the release's hooks", "make it a hook of pre-install alone")
	case isRenewed || slices.ContainsFunc(changes, func(change Change) bool { return change.current == current && change.update.recreates }):
		return c.threatsOfDeleting(old, "will be deleted, since Argo CD creates anew what has the sync option Force=true",
			"take the option off, and off the live object by hand before you push")
	case old.Digest != current.Digest && c.scalesDataAway(old, current.Object) && !keepsReplicas(ctx, old, current):
		return []threat{{old.identity, "will be deleted for each replica that goes, since it has whenScaled: Delete",
			"to keep the claims, set persistentVolumeClaimRetentionPolicy.whenScaled to Retain"}}
	}
	return nil
}

// keepsReplicas reports whether the Application leaves the number of replicas as the cluster has it.
func keepsReplicas(ctx context.Context, old, current *owned) bool {
	policy, _ := current.unit.Spec.ArgoCD()
	kept := policy.Kept(ctx, current.unit.Placed(current.Object), old.Whole().Fields(), current.Whole().Fields())
	return slices.ContainsFunc(kept, fields.Split("spec.replicas").IsWithin)
}

// threatsOfSkew returns what is lost while the unit has its old chart and its new values.
func (c *comparison) threatsOfSkew(ctx context.Context, unit *model.Unit, stores []*owned) (threats []threat) {
	const reason = "can be deleted, since the Application syncs the old chart with the new values, and drops what these no longer give"
	rendering := c.skewed(ctx, unit)
	if !rendering.IsWhole() {
		return nil
	}
	between := c.byIdentity(unit, rendering)
	for _, object := range c.prunedInSkew(unit, between) {
		threats = append(threats, c.threatsOfDeleting(object, reason, c.avoidSkew())...)
	}
	for _, old := range stores {
		if skewed, isRendered := between[old.identity]; isRendered && c.scalesDataAway(old, skewed) && !keepsReplicas(ctx, old, &owned{Object: skewed, unit: unit}) {
			threats = append(threats, threat{old.identity, reason, c.avoidSkew()})
		}
	}
	return threats
}
