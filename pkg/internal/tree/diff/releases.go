package diff

import (
	"cmp"
	"slices"
	"strings"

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
	_, _, isCRD := object.Defines()
	current := c.after.apps[object.app.Name]
	remains := current != nil && releaseName(current) == releaseName(object.app) &&
		current.Spec.Destination.Namespace == cmp.Or(object.app.Spec.Destination.Namespace, "default")
	switch {
	case c.before.Tool() != c.after.Tool() && !c.before.Tool().RunsHelm:
		return Left, "no Helm release holds it"
	case isCRD && strings.Contains(object.File, "/crds/") && !strings.Contains(object.File, "/templates/"):
		return Left, "it comes from the chart's crds/"
	case object.Annotation("helm.sh/hook") != "":
		return Left, "it is a hook"
	case object.Annotation("helm.sh/resource-policy") == "keep":
		return Left, "it has helm.sh/resource-policy: keep"
	case remains:
		return Removed, ""
	case !c.before.Tool().Uninstalls || !c.after.Tool().Uninstalls:
		return Left, "its release is uninstalled by hand"
	case object.Kind == "Namespace" && object.Name == object.app.Spec.Destination.Namespace:
		return Left, "it is its release's own namespace"
	}
	return Removed, ""
}
