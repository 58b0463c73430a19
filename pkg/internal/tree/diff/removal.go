package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// removal says what becomes of an object that its unit no longer wants and, unless it is removed, why.
func (c *comparison) removal(object *owned) (action Action, reason string) {
	deletion := c.deletion(object)
	project, found := c.projects.Of(cmp.Or(c.after.units[object.unit.Name], object.unit))
	switch {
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

// deletion is removal, were every object allowed by its project. It finds out whether the object
// is pruned or goes with its unit, and leaves the rest to the unit's policy.
func (c *comparison) deletion(object *owned) apply.Deletion {
	unit, current := object.unit, c.after.units[object.unit.Name]
	switch wasHelm, isHelm := c.before.tree.Tool().RunsHelm, c.after.tree.Tool().RunsHelm; {
	case isHelm && !wasHelm:
		return left("no Helm release holds it")
	case wasHelm && !isHelm:
		return left("it was installed by Helm")
	case !unit.Spec.IsApplication():
		return c.leavingRelease(object, current)
	case object.Defines != nil:
		return unit.Spec.Policy.Prune(object.Subject(), false)
	case object.isDefinition && unit.Set != nil:
		return c.ungenerated(unit)
	case object.isDefinition:
		return left("a root is deleted by hand")
	case current != nil:
		return pruning(object, current)
	case unit.Release != nil:
		return unit.Spec.Policy.Delete(object.Subject())
	case unit.Set != nil || unit.Parent != nil:
		return c.cascading(object)
	case c.hasNewRoot():
		// The root of the old name is still there, and reads the same folder.
		return pruning(object, unit)
	}
	return left("its root is deleted by hand")
}

// leavingRelease is deletion from a Helm release. current has the release's name on the new side, or is nil.
func (c *comparison) leavingRelease(object *owned, current *model.Unit) apply.Deletion {
	old := object.unit
	switch {
	case current != nil && releaseName(current) == releaseName(old) && current.Spec.Destination.Namespace == cmp.Or(old.Spec.Destination.Namespace, "default"):
		return current.Spec.Policy.Prune(object.Subject(), false)
	case c.before.tree.Tool() != c.after.tree.Tool():
		return apply.Helm{}.Delete(object.Subject()) // no tool uninstalls another's release
	}
	return old.Spec.Policy.Delete(object.Subject())
}

// ungenerated is deletion for an Application that its ApplicationSet no longer generates.
func (c *comparison) ungenerated(unit *model.Unit) apply.Deletion {
	objects := c.after.tree.RootObjects[unit.Installation]
	if unit.Parent != nil && c.after.units[unit.Parent.Name] != nil {
		objects = c.after.units[unit.Parent.Name].Objects
	}
	switch i := slices.IndexFunc(objects, func(o model.Object) bool { return o.IsArgo("ApplicationSet") && o.Name == unit.Set.Name }); {
	case i >= 0 && slices.Contains([]string{"create-only", "create-update"}, yamldoc.Scalar(objects[i].Whole().Place.Node, "spec", "syncPolicy", "applicationsSync")):
		return left("its ApplicationSet deletes no Application")
	case i >= 0:
		return apply.Deletion{Fate: apply.Deleted}
	case unit.Parent == nil:
		return left("its ApplicationSet is deleted by hand")
	}
	return c.deletion(&owned{Object: *unit.Set, unit: unit.Parent})
}

func (c *comparison) hasNewRoot() bool {
	return slices.ContainsFunc(c.after.tree.Units, func(unit *model.Unit) bool { return unit.Parent == nil && c.before.units[unit.Name] == nil })
}

// pruning is deletion by an Application that remains.
func pruning(object *owned, unit *model.Unit) apply.Deletion {
	if unit.Cluster != object.unit.Cluster {
		return left("its Application moves to another cluster")
	}
	return unit.Spec.Policy.Prune(object.Subject(), unit.IsEmpty())
}

// cascading is deletion along with an Application.
func (c *comparison) cascading(object *owned) apply.Deletion {
	unit, holder := object.unit, object.unit.Parent
	own := unit.Spec.Policy.Delete(object.Subject())
	if own.Fate == apply.Left {
		return own
	} else if unit.Set != nil {
		holder = unit
	}
	if fate := c.deletion(&owned{Object: *unit.Definition, unit: holder, isDefinition: holder == unit}).Fate; fate != apply.Deleted {
		return apply.Deletion{Fate: fate, Reason: "it goes only with its Application"}
	}
	return own
}

func deletedNamespace(c *comparison, change *Change) []Hazard {
	// A project that no longer allows it may be updated too late to save it.
	if change.current != nil || !change.old.IsCore("Namespace") || c.deletion(change.old).Fate == apply.Left {
		return nil
	}
	return []Hazard{change.hazard("deleting the namespace deletes all that is in it, whoever made it, volume claims included",
		"to keep it, annotate it with "+change.old.unit.Spec.Policy.Protection()+" in an earlier commit")}
}
