package flux

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// The functions of this file find the hand edits that may change what Flux deploys, and that Read does not follow.

func unfollowedOfKustomization(top releases.Keys) []string {
	return slices.Concat(
		top.Besides("the kustomization's ", "apiVersion kind resources configMapGenerator generatorOptions patches configurations labels commonLabels commonAnnotations"),
		top.At("configMapGenerator").Besides("configMapGenerator.", "name namespace files options"),
	)
}

func (r *reader) unfollowedOfPatches(patches []patchFile) []string {
	changesMore := func(o readObject) bool { return o.keys.Besides("", "apiVersion kind metadata") != nil }
	if len(patches) > 0 && (!slices.Equal(patches, []patchFile{{orderFile}}) || slices.ContainsFunc(r.objectsIn(orderFile), changesMore)) {
		return []string{"the kustomization's patches"}
	}
	return nil
}

func unfollowedOfRelease(release readObject) (found []string) {
	own, _ := keepNamespace(release.Spec.TargetNamespace) // without it, any patch is another's
	isForeign := func(p patch) bool { return p != own && p.Target.Kind != revisionKind }
	spec := release.keys.At("spec")
	if spec.At("postRenderers", "kustomize").Besides("", "patches") != nil ||
		slices.ContainsFunc(release.Spec.PostRenderers, func(r postRenderer) bool { return slices.ContainsFunc(r.Kustomize.Patches, isForeign) }) {
		found = []string{"postRenderers"}
	}
	const ofAction = "createNamespace crds serverSideApply strategy remediation timeout disableWait disableWaitForJobs force cleanupOnFail"
	return slices.Concat(found,
		spec.Besides("", "releaseName targetNamespace storageNamespace dependsOn chart chartRef values valuesFrom postRenderers install upgrade "+
			"interval timeout suspend maxHistory serviceAccountName test rollback uninstall driftDetection"),
		spec.At("valuesFrom").Besides("valuesFrom.", "kind name optional"),
		spec.At("install").Besides("install.", ofAction), spec.At("upgrade").Besides("upgrade.", ofAction),
	)
}

func unfollowedOfChart(spec releases.Keys) []string {
	return spec.Besides("the HelmChart's ", "chart version sourceRef reconcileStrategy interval verify")
}
