package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

type namespaceOn struct{ cluster, name string }

// namespaces returns what creates each namespace, and those that someone else is taken to provide. One without a name stands for all of its cluster.
func namespaces(tree *model.Tree) (creators map[namespaceOn][]*model.Unit, presumed map[namespaceOn]bool) {
	creators, presumed = map[namespaceOn][]*model.Unit{}, map[namespaceOn]bool{}
	for _, unit := range tree.Units {
		if destination := (namespaceOn{unit.Cluster, unit.Spec.Destination.Namespace}); unit.Spec.Policy.CreatesNamespace() {
			creators[destination] = append(creators[destination], unit)
		} else {
			presumed[destination] = true
		}
		if unit.Spec.IsApplication() {
			presumed[namespaceOn{unit.HomeCluster, unit.Namespace}] = true
		}
		// What did not render may hold any Namespace.
		if len(unit.Remarks()) > 0 || unit.IsListed {
			presumed[namespaceOn{cluster: unit.Cluster}] = true
		}
		for _, object := range unit.Objects {
			if own := (namespaceOn{unit.Cluster, object.Name}); object.IsCore("Namespace") {
				creators[own] = append(creators[own], unit)
			}
		}
	}
	return creators, presumed
}

// missingNamespaces finds objects whose namespace a new cluster will not have in time. It
// leaves alone a unit that does not create its own, since someone else must provide those.
func missingNamespaces(r *reporter) {
	creators, presumed := namespaces(r.tree)
	for _, unit := range r.tree.Units {
		if !unit.Spec.Policy.CreatesNamespace() || presumed[namespaceOn{cluster: unit.Cluster}] {
			continue
		}
		for _, object := range unit.Objects {
			needed := namespaceOn{unit.Cluster, unit.Identify(object).Namespace}
			if !object.IsApplied() || needed.name == "" || presumed[needed] || unit.Index.Known.HasNamespace(needed.name) {
				continue
			}
			if len(creators[needed]) == 0 {
				r.reportObject(unit, object, fmt.Sprintf("nothing creates the namespace %s, which %s needs", needed.name, nameOf(unit, object)),
					"add a Namespace object, or move the object; "+unit.Spec.Policy.Applier()+" creates only the destination's")
			} else if creator, when := comesLate(r.tree, unit, creators[needed]); creator != nil && !r.mayCountOnRetries(unit, creator) {
				r.reportObject(unit, object, fmt.Sprintf("the namespace of %s comes with %s, %s", nameOf(unit, object), creator.Name, when), putFirst(creator))
			}
		}
	}
}

// lostNamespaceMetadata finds a Namespace that Argo CD applies over the managedNamespaceMetadata of its own Application.
func lostNamespaceMetadata(r *reporter, unit *model.Unit) {
	policy, _ := unit.Spec.ArgoCD()
	managed := policy.Sync.ManagedNamespaceMetadata
	i := slices.IndexFunc(unit.Objects, func(o model.Object) bool {
		return o.IsCore("Namespace") && o.Name == unit.Spec.Destination.Namespace && o.IsApplied()
	})
	if managed == nil || i < 0 {
		return
	}
	namespace := unit.Objects[i].Whole()
	check := func(what string, wanted map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			if value := yamldoc.Lookup(namespace.Place.Node, "metadata", what+"s", key); value == nil || value.Value != wanted[key] {
				r.reportObject(unit, unit.Objects[i],
					fmt.Sprintf("the Namespace %s is applied over managedNamespaceMetadata, so the %s %s is lost", namespace.Name, what, key),
					"set it on that Namespace, or keep the source from rendering one")
			}
		}
	}
	check("label", managed.Labels)
	check("annotation", managed.Annotations)
}
