package status

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// checkVersion looks for signs of an Argo CD without retry.refresh. Only
// argocd-server states the version, and the API server does not lead there.
func checkVersion(ctx context.Context, cluster *Cluster, namespace string, live liveApps) string {
	const tooOld = "Argo CD is too old for the bundle, which needs 3.2 for retry.refresh: "
	version, _ := cluster.ArgoCDVersion(ctx, namespace) // there are other signs
	if version != nil && application.LacksRetryRefresh(version) {
		return tooOld + "its controller is " + version.Original()
	}
	crd, err := apiclient.Get[struct{ Spec crdSpec }](ctx, cluster.Cluster, apiclient.Path("apiextensions.k8s.io/v1", "", "customresourcedefinitions", "applications.argoproj.io"), nil)
	// The API server drops a field that the CRD lacks, so any Application that has it vouches for the CRD.
	keepsField, isJudged, isRecent := false, false, version != nil
	for _, app := range live {
		keepsField = keepsField || (app.Spec.SyncPolicy.Retry != nil && app.Spec.SyncPolicy.Retry.Refresh)
		isJudged = isJudged || app.Status.Health.Status != ""
		isRecent = isRecent || app.Status.Health.LastTransitionTime != "" || app.Status.ResourceHealthSource != ""
	}
	switch {
	case err == nil && crd.Spec.drops("spec", "syncPolicy", "retry", "refresh"):
		return tooOld + "its Application CRD lacks that field"
	case isJudged && !isRecent:
		return tooOld + "its controller writes the status as those before 2.14 do"
	case err != nil && version == nil && !keepsField:
		return "not checked: whether Argo CD is 3.2 or later, as the bundle needs (" + err.Error() + ")"
	}
	return ""
}

type crdSpec struct {
	Versions []struct {
		Schema struct{ OpenAPIV3Schema schema }
	}
}

type schema struct {
	Properties   map[string]schema
	KeepsUnknown bool `json:"x-kubernetes-preserve-unknown-fields"`
}

// drops reports whether the API server would prune the field at path.
func (c crdSpec) drops(path ...string) bool {
	for _, version := range c.Versions {
		at := version.Schema.OpenAPIV3Schema
		for _, name := range path {
			next, isKnown := at.Properties[name]
			if !isKnown {
				return !at.KeepsUnknown
			}
			at = next
		}
	}
	return false
}
