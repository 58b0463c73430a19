package status

import (
	"context"
	"net/url"
	"path"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func refreshesOnRetry(app *model.Unit) bool {
	policy, _ := app.Spec.ArgoCD()
	return policy.Sync.Retry != nil && policy.Sync.Retry.Refresh
}

// checkVersion looks for signs of an Argo CD without retry.refresh. Only
// argocd-server states the version, and the API server does not lead there.
func checkVersion(ctx context.Context, cluster *Cluster, namespace string, live liveApps) string {
	const tooOld = "Argo CD is too old for the bundle, which needs 3.2 for retry.refresh: "
	version := cluster.controllerVersion(ctx, namespace)
	if version != nil && version.LessThan(semver.New(3, 2, 0, "0", "")) {
		return tooOld + "its controller is " + version.Original()
	}
	crd, err := get[struct{ Spec crdSpec }](ctx, cluster, apiPath("apiextensions.k8s.io/v1", "", "customresourcedefinitions", "applications.argoproj.io"), nil)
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

var releaseTag = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)

// controllerVersion returns nil unless the application controller's image tells it.
func (c *Cluster) controllerVersion(ctx context.Context, namespace string) *semver.Version {
	type controller struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []struct{ Image string } }
			}
		}
	}
	for _, resource := range []string{"statefulsets", "deployments"} {
		// There are other signs if these cannot be read.
		controllers, _ := list[controller](ctx, c, apiPath("apps/v1", namespace, resource, ""), url.Values{"labelSelector": {"app.kubernetes.io/component=application-controller"}})
		for _, found := range controllers {
			for _, container := range found.Spec.Template.Spec.Containers {
				ref, _ := image.Parse(container.Image) // what is no reference has no version
				if name := path.Base(ref.Repository); (name == "argocd" || name == "argo-cd") && releaseTag.MatchString(ref.Tag) {
					version, _ := semver.NewVersion(releaseTag.FindString(ref.Tag)) // nil if it is none
					return version
				}
			}
		}
	}
	return nil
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
