package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func isNamespace(object walk.Object) bool { return object.Kind == "Namespace" && object.Group() == "" }

func createsNamespace(app *walk.App) bool {
	return slices.Contains(app.Spec.SyncPolicy.SyncOptions, application.CreateNamespace)
}

// checkNamespaces finds objects whose namespace a new cluster will not have in time. It
// leaves alone an Application that does not create its own, since someone else must provide those.
func (v *verifier) checkNamespaces() {
	type place struct{ cluster, namespace string }
	creators, presumed := map[place][]*walk.App{}, map[place]bool{}
	for _, app := range v.tree.Apps {
		destination := place{app.Cluster(), app.Spec.Destination.Namespace}
		if createsNamespace(app) {
			creators[destination] = append(creators[destination], app)
		} else {
			presumed[destination] = true
		}
		presumed[place{app.HomeCluster(), app.Namespace}] = true
		// What did not render may hold any Namespace.
		presumed[place{cluster: app.Cluster()}] = presumed[place{cluster: app.Cluster()}] || len(app.Remarks()) > 0
		for _, object := range app.Objects {
			if own := (place{app.Cluster(), object.Name}); isNamespace(object) {
				creators[own] = append(creators[own], app)
			}
		}
	}
	for _, app := range v.tree.Apps {
		for _, object := range app.Objects {
			needed := place{app.Cluster(), v.tree.Identify(app, object).Namespace}
			if !createsNamespace(app) || !app.Treat(object).IsApplied() || presumed[needed] || presumed[place{cluster: app.Cluster()}] ||
				slices.Contains([]string{"", "default", "kube-system", "kube-public", "kube-node-lease"}, needed.namespace) {
				continue
			}
			if len(creators[needed]) == 0 {
				v.reportObject(Warning, "missing-namespace", app, object, fmt.Sprintf("nothing creates the namespace %s, which %s needs", needed.namespace, v.name(app, object)),
					"add a Namespace object, or move the object; CreateNamespace makes only the destination's")
			} else if creator, when := v.comesLate(app, creators[needed]); creator != nil && !v.mayCountOnRetries(app, creator) {
				v.reportObject(Warning, "missing-namespace", app, object, fmt.Sprintf("the namespace of %s comes with %s, %s", v.name(app, object), creator.Name, when),
					"put "+creator.Name+" first, with dependencyRefs in a recipe")
			}
		}
	}
}

// checkNamespaceMetadata finds a Namespace that Argo CD applies over the managedNamespaceMetadata of its own Application.
func (v *verifier) checkNamespaceMetadata(app *walk.App) {
	managed := app.Spec.SyncPolicy.ManagedNamespaceMetadata
	i := slices.IndexFunc(app.Objects, func(o walk.Object) bool {
		return isNamespace(o) && o.Name == app.Spec.Destination.Namespace && app.Treat(o).IsApplied()
	})
	if managed == nil || i < 0 {
		return
	}
	namespace := app.Objects[i].Whole()
	check := func(what string, wanted map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			if value := yamldoc.Lookup(namespace.Place.Node, "metadata", what+"s", key); value == nil || value.Value != wanted[key] {
				v.reportObject(Warning, "lost-namespace-metadata", app, namespace,
					fmt.Sprintf("the Namespace %s is applied over managedNamespaceMetadata, so the %s %s is lost", namespace.Name, what, key),
					"set it on that Namespace, or keep the source from rendering one")
			}
		}
	}
	check("label", managed.Labels)
	check("annotation", managed.Annotations)
}
