package diff

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// removals are what becomes of the old side's units and objects. They do not change once judgeRemovals has returned.
type removals struct {
	endings map[*model.Unit]apply.Deletion
	losses  map[*model.Unit][]loss
	// abandoned has the roots that leave Git and go on syncing, with what each then deploys.
	abandoned map[*model.Unit]map[model.Identity]model.Object
	// contested has the ApplicationSets that get a second definition.
	contested map[setKey]bool
	// holdsPruning and holdsCascade have the object at which a unit waits for someone to confirm.
	holdsPruning, holdsCascade map[*model.Unit]*owned
}

// loss is an object that its unit deletes, at once or when asked to. The new side may have it all the same.
type loss struct {
	object *owned
	apply.Deletion
}

func (c *comparison) judgeRemovals(ctx context.Context) {
	c.removals = removals{
		endings: map[*model.Unit]apply.Deletion{}, losses: map[*model.Unit][]loss{},
		abandoned: map[*model.Unit]map[model.Identity]model.Object{}, contested: newlyContested(c.before.tree, c.after.tree),
		holdsPruning: map[*model.Unit]*owned{}, holdsCascade: map[*model.Unit]*owned{},
	}
	for _, unit := range c.before.tree.Units {
		c.noteConfirmations(unit)
		if isRoot(unit) && c.isGone(unit) && !c.changesTool() {
			if rendering := c.skewed(ctx, unit); rendering.IsWhole() {
				c.abandoned[unit] = c.byIdentity(unit, rendering)
			}
		}
	}
	for _, unit := range c.before.tree.Units {
		c.ending(unit)
		for _, object := range c.before.held[unit] {
			if fate := c.fate(object); fate.Fate != apply.Left && !object.isDefinition {
				c.losses[unit] = append(c.losses[unit], loss{object, fate})
			}
		}
	}
}

// removal says what becomes of an object that no unit wants any more and, unless it is simply removed, why.
// There is no action for a delete hook whose unit goes: it neither stays nor is removed, but may run.
func (c *comparison) removal(object *owned) (action Action, reason string) {
	deletion, current := c.fate(object), c.after.units[object.unit.Name]
	project, found := c.projects.Of(cmp.Or(current, object.unit))
	switch {
	case object.RunsAtDeletion() && (current == nil || c.ending(object.unit).Fate != apply.Left):
		return "", ""
	case !object.OutlastsSync() && object.RunsAtDeletion():
		return Removed, "it is a delete hook, which will no longer run"
	case deletion.Fate == apply.Left:
		return Left, c.deployerOf(object.unit) + " will leave it in the cluster, since " + deletion.Reason
	case found && !project.Allows(object.unit, object.Object):
		return Left, "Argo CD may leave it in the cluster, since the AppProject " + project.Name + " no longer allows it"
	case deletion.Fate == apply.Prunable:
		return Prunable, "it stays until you prune it, since " + deletion.Reason
	}
	return Removed, ""
}

// deployerOf names what will delete the objects of an old unit, or will not.
func (c *comparison) deployerOf(unit *model.Unit) string {
	if tool := c.after.tree.Tool(); tool.RunsHelm && (!unit.Spec.IsApplication() || !c.before.tree.Tool().RunsHelm) {
		return tool.Name
	}
	return "Argo CD"
}

func left(reason string) apply.Deletion { return apply.Deletion{Fate: apply.Left, Reason: reason} }

// worse returns the deletion that comes sooner, and the first of equals.
func worse(a, b apply.Deletion) apply.Deletion {
	if b.Fate < a.Fate {
		return b
	}
	return a
}

// fate says what its unit does to an object of the old side, whoever else wants it, were it allowed by its project.
func (c *comparison) fate(object *owned) apply.Deletion {
	fate := left("it is still wanted")
	// What becomes a hook, or moves to a chart's crds/, is pruned as if it had gone.
	if held := c.stillHeld(object); (held == nil || (object.IsInRelease() && !held.IsInRelease())) && !hasGaps(c.after.units[object.unit.Name]) {
		fate = c.deletion(object)
	}
	if !object.isDefinition && c.ending(object.unit).Fate != apply.Left {
		return worse(fate, c.cascading(object))
	}
	return fate
}

// deletion is fate for an object that its unit no longer has. It finds out whether the object
// is pruned or goes with its unit, and leaves the rest to the unit's policy.
func (c *comparison) deletion(object *owned) apply.Deletion {
	unit, current := object.unit, c.after.units[object.unit.Name]
	switch wasHelm, isHelm := c.before.tree.Tool().RunsHelm, c.after.tree.Tool().RunsHelm; {
	case isHelm && !wasHelm:
		return left("no Helm release holds it")
	case wasHelm && !isHelm:
		return left("it was installed by Helm")
	case !unit.Spec.IsApplication():
		return c.leavingRelease(object)
	case object.Defines != nil:
		return unit.Spec.Policy.Prune(object.Subject(), false)
	case object.isDefinition && unit.Set != nil:
		return c.ending(unit)
	case object.isDefinition:
		return left(byHand)
	case current != nil:
		return c.pruning(object, current)
	case isRoot(unit):
		return c.leavingAbandonedRoot(object)
	}
	return c.cascading(object)
}

// leavingAbandonedRoot is deletion from a root that is no longer in Git. It is still there, and prunes what its sources no longer give.
func (c *comparison) leavingAbandonedRoot(object *owned) apply.Deletion {
	rendered, syncs := c.abandoned[object.unit]
	if _, isRendered := rendered[c.before.scopes.identify(object.unit, object.Object)]; isRendered || !syncs {
		return left("its root is deleted by hand")
	}
	for other := range maps.Values(rendered) {
		if !object.unit.Spec.Policy.Treat(other.Subject()).IsHook {
			return object.unit.Spec.Policy.Prune(object.Subject(), false)
		}
	}
	return object.unit.Spec.Policy.Prune(object.Subject(), true)
}

// pruning is deletion by an Application that remains.
func (c *comparison) pruning(object *owned, unit *model.Unit) apply.Deletion {
	if unit.Cluster != object.unit.Cluster {
		return left("its Application moves to another cluster")
	} else if declared.DefinesUnits(object.Outline) && hasMisspelt(unit, object.Name) {
		return left("its new definition is misspelt, which fails the sync")
	}
	policy, _ := unit.Spec.ArgoCD()
	deletion := policy.Prune(object.Subject(), unit.IsEmpty())
	if holder := c.holdsPruning[object.unit]; holder != nil && deletion.Fate == apply.Deleted && policy.ComparePruning(holder.Subject(), object.Subject()) <= 0 {
		return awaiting(holder)
	}
	return deletion
}

// hasMisspelt reports whether a unit has an object of a name that is meant as an Application or an ApplicationSet, and is none.
func hasMisspelt(unit *model.Unit, name string) bool {
	return slices.ContainsFunc(unit.Objects, func(object model.Object) (isMisspelt bool) {
		if object.Name == name {
			_, isMisspelt = declared.Misspelling(object.Whole().Place)
		}
		return isMisspelt
	})
}

// cascading is deletion along with the unit.
func (c *comparison) cascading(object *owned) apply.Deletion {
	own, ending := object.unit.Spec.Policy.Delete(object.Subject()), c.ending(object.unit)
	switch holder := c.holdsCascade[object.unit]; {
	case own.Fate != apply.Left && ending.Fate != apply.Deleted:
		return apply.Deletion{Fate: ending.Fate, Reason: "it goes only with its Application"}
	case own.Fate == apply.Deleted && holder != nil:
		return awaiting(holder)
	}
	return own
}

// deletedNamespaces ignores projects, since one that no longer allows a namespace may be updated too late to save it.
func deletedNamespaces(_ context.Context, c *comparison, unit *model.Unit) (hazards []Hazard) {
	for _, l := range slices.DeleteFunc(slices.Clone(c.losses[unit]), func(l loss) bool { return !l.object.IsCore("Namespace") }) {
		message := "deleting the namespace deletes all that is in it, whoever made it, volume claims included"
		if heir := c.heir(l.object); heir != nil {
			message = heir.unit.Name + " still wants it, but it is deleted if " + unit.Name + " was the last to apply it; " + message
		}
		hazards = append(hazards, Hazard{Place: placeOf(unit), Object: objectOf(l.object.identity), Message: message, Remedy: c.protect(unit, "it")})
	}
	return hazards
}

func (c *comparison) protect(unit *model.Unit, what string) string {
	return "to keep " + what + ", annotate it with " + unit.Spec.Policy.Protection() + " " + c.beforehand()
}

// beforehand words when a protection must arrive. A commit alone brings none to a cluster whose tool is run by hand.
func (c *comparison) beforehand() string {
	if c.after.tree.Tool().IsLocal {
		return "in a change that you deploy first"
	}
	return "in an earlier commit"
}
