package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// removal says what becomes of an object that its Application no longer wants and, unless it is removed, why.
func (c *comparison) removal(object *owned) (action Action, reason string) {
	action, reason = c.deletion(object)
	project, found := c.projects.Of(cmp.Or(c.after.apps[object.app.Name], object.app))
	switch {
	case action == Left:
		return Left, c.applier() + " will leave it in the cluster, since " + reason
	case found && !project.Allows(c.before.Tree, object.app, object.Object):
		return Left, "Argo CD may leave it in the cluster, since the AppProject " + project.Name + " no longer allows it"
	case action == Prunable:
		return Prunable, "it stays until you prune it, since " + reason
	}
	return Removed, ""
}

// deletion is removal, were every object allowed by its project.
func (c *comparison) deletion(object *owned) (action Action, reason string) {
	_, _, isCRD := object.Defines()
	app := c.after.apps[object.app.Name]
	switch {
	case c.after.Tool().RunsHelm:
		return c.helmDeletion(object)
	case c.before.Tool().RunsHelm:
		return Left, "it was installed by Helm"
	case isCRD:
		return Left, "it is a CRD"
	case object.Place.Node == object.app.Definition.Place.Node && object.app.Set != nil:
		return c.ungenerated(object.app)
	case object.Place.Node == object.app.Definition.Place.Node:
		return Left, "a root is deleted by hand"
	case app != nil:
		return pruning(object, app)
	case object.app.Set != nil, object.app.IsRelease():
	case object.app.Parent == nil && c.hasNewRoot():
		// The root of the old name is still there, and reads the same folder.
		return pruning(object, object.app)
	case object.app.Parent == nil:
		return Left, "its root is deleted by hand"
	}
	return c.cascading(object)
}

// ungenerated is deletion for an Application that its ApplicationSet no longer generates.
func (c *comparison) ungenerated(app *walk.App) (action Action, reason string) {
	isSet := func(o walk.Object) bool { return o.IsArgo("ApplicationSet") && o.Name == app.Set.Name }
	objects := c.after.RootObjects[app.Installation]
	if app.Parent != nil && c.after.apps[app.Parent.Name] != nil {
		objects = c.after.apps[app.Parent.Name].Objects
	}
	switch i := slices.IndexFunc(objects, isSet); {
	case i >= 0 && slices.Contains([]string{"create-only", "create-update"}, yamldoc.Scalar(objects[i].Place.Node, "spec", "syncPolicy", "applicationsSync")):
		return Left, "its ApplicationSet deletes no Application"
	case i >= 0:
		return Removed, ""
	case app.Parent == nil:
		return Left, "its ApplicationSet is deleted by hand"
	}
	return c.deletion(&owned{Object: *app.Set, app: app.Parent})
}

func (c *comparison) hasNewRoot() bool {
	return slices.ContainsFunc(c.after.Apps, func(app *walk.App) bool { return app.Parent == nil && c.before.apps[app.Name] == nil })
}

func actionOf(deletion apply.Deletion) (action Action, reason string) {
	return map[apply.Fate]Action{apply.Deleted: Removed, apply.Prunable: Prunable, apply.Left: Left}[deletion.Fate], deletion.Reason
}

// pruning is deletion by an Application that remains.
func pruning(object *owned, app *walk.App) (action Action, reason string) {
	if app.Cluster() != object.app.Cluster() {
		return Left, "its Application moves to another cluster"
	}
	return actionOf(app.Policy().Prune(object.Subject(), !slices.ContainsFunc(app.Objects, func(o walk.Object) bool { return !app.Treat(o).IsHook })))
}

// cascading is deletion along with an Application.
func (c *comparison) cascading(object *owned) (action Action, reason string) {
	if action, reason = actionOf(object.app.Policy().Delete(object.Subject())); action == Left || object.app.IsRelease() {
		return action, reason
	}
	holder := object.app.Parent
	if object.app.Set != nil {
		holder = object.app
	}
	if action, _ := c.deletion(&owned{Object: object.app.Definition, app: holder}); action != Removed {
		return action, "it goes only with its Application"
	}
	return action, reason
}

func (c *comparison) namespaceHazards(change Change) []Hazard {
	if change.current != nil || change.Object.Group != "" || change.Object.Kind != "Namespace" {
		return nil
	}
	// A project that no longer allows it may be updated too late to save it.
	if action, _ := c.deletion(change.old); action == Left {
		return nil
	}
	return []Hazard{change.hazard(namespace, "deleting the namespace deletes all that is in it, whoever made it, volume claims included",
		"to keep it, annotate it with "+change.old.app.Policy().Protection()+" in an earlier commit")}
}
