package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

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
