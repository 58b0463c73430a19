package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// hasReleases reports whether a tool other than Argo CD deploys either side. The
// bundles' own Applications are then means, like that tool's files, and not objects to compare.
func hasReleases(trees ...*walk.Tree) bool {
	return slices.ContainsFunc(trees, func(tree *walk.Tree) bool { return tree.Tool().Name != "" })
}

func (s side) isMeans(app *walk.App, object walk.Object) bool {
	isDefinition := object.Place.Node == app.Definition.Place.Node
	return (isDefinition && app.IsRelease()) || ((isDefinition || len(app.Charts) == 0) && object.Group() == "argoproj.io" && s.Checkout.IsGenerated(object.File))
}

// isSameOwner also holds where a change of tool gives one Helm release another name as an Application.
func (c *comparison) isSameOwner(old, current *walk.App) bool {
	return old.Name == current.Name || (c.before.Tool() != c.after.Tool() && releaseName(old) != "" && releaseName(old) == releaseName(current))
}

// applier names what deletes objects, or does not.
func (c *comparison) applier() string {
	if tool := c.after.Tool(); tool.RunsHelm {
		return tool.Name
	}
	return "Argo CD"
}

// helmDeletion is deletion by a tool that runs Helm.
func (c *comparison) helmDeletion(object *owned) (action Action, reason string) {
	current := c.after.apps[object.app.Name]
	remains := current != nil && releaseName(current) == releaseName(object.app) &&
		current.Spec.Destination.Namespace == cmp.Or(object.app.Spec.Destination.Namespace, "default")
	switch {
	case c.before.Tool() != c.after.Tool() && !c.before.Tool().RunsHelm:
		return Left, "no Helm release holds it"
	case remains:
		return actionOf(apply.Helm{}.Prune(object.Subject(), false))
	case c.before.Tool() != c.after.Tool():
		return actionOf(apply.Helm{}.Delete(object.Subject()))
	}
	return actionOf(object.app.Policy().Delete(object.Subject()))
}
