package kustomize

import (
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provenance"
	"sigs.k8s.io/kustomize/api/resmap"
)

// Version is the release of the Kustomize program that has the linked library.
const Version = "v5.8.1"

// nameVersion corrects the label of buildMetadata's managedByLabel. As a
// library Kustomize calls itself (devel), which no label may hold.
func nameVersion(resources resmap.ResMap) error {
	unnamed := "kustomize-" + provenance.GetProvenance().Semver()
	for _, resource := range resources.Resources() {
		if labels := resource.GetLabels(); labels[konfig.ManagedbyLabelKey] == unnamed {
			labels[konfig.ManagedbyLabelKey] = "kustomize-" + Version
			if err := resource.SetLabels(labels); err != nil {
				return err
			}
		}
	}
	return nil
}
