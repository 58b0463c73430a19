package apiclient

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
)

var releaseTag = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)

// ArgoCDVersion returns nil unless the application controller's image tells it.
func (c *Cluster) ArgoCDVersion(ctx context.Context, namespace string) (_ *semver.Version, failure error) {
	type controller struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []struct{ Image string } }
			}
		}
	}
	for _, resource := range []string{"statefulsets", "deployments"} {
		controllers, err := List[controller](ctx, c, Path("apps/v1", namespace, resource, ""), url.Values{"labelSelector": {"app.kubernetes.io/component=application-controller"}})
		failure = cmp.Or(failure, err)
		for _, found := range controllers {
			for _, container := range found.Spec.Template.Spec.Containers {
				ref, _ := image.Parse(container.Image) // what is no reference has no version
				if name := path.Base(ref.Repository); (name == "argocd" || name == "argo-cd") && releaseTag.MatchString(ref.Tag) {
					version, _ := semver.NewVersion(releaseTag.FindString(ref.Tag)) // nil if it is none
					return version, nil
				}
			}
		}
	}
	return nil, failure
}
