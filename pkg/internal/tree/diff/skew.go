package diff

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// versionSkew looks at the moment in which an Application has read the new
// commit's values, and its parent has not yet given it the new chart.
func versionSkew(ctx context.Context, c *comparison, p pair) []Hazard {
	if !c.canSkew(p) {
		return nil
	}
	harm := c.harmOf(p, c.skewed(ctx, p.old))
	if harm == "" {
		return nil
	}
	return []Hazard{{
		Place: placeOf(p.current), Message: "it reads the new values before it gets the new chart, and with them the old chart " + harm,
		Remedy: "turn on ordered upgrades (--argocd-ordered-upgrades) in an earlier commit, or keep the old values beside the new until the chart is upgraded",
	}}
}

// canSkew is true if an Application follows the same revision by itself on both sides, and both its values
// and a chart that it names outside the repository change.
func (c *comparison) canSkew(p pair) bool {
	if policy, _ := p.old.Spec.ArgoCD(); p.old.Name != p.current.Name || !policy.SyncsByItself() || p.old.Annotation(application.RevisionAnnotation) != "" ||
		!slices.Equal(c.before.followedBy(p.old), c.after.followedBy(p.current)) {
		return false
	}
	return slices.ContainsFunc(p.old.Charts, func(old model.Chart) bool {
		return old.Dir == "" && !slices.ContainsFunc(p.current.Charts, func(chart model.Chart) bool {
			return chart.Digest == old.Digest || reflect.DeepEqual(chart.Values, old.Values)
		})
	})
}

// harmOf continues a sentence about the old chart. It quotes no error, since that may hold a secret value.
func (c *comparison) harmOf(p pair, skewed model.Rendering) string {
	// A values file that has moved is never read with the old chart.
	if len(skewed.NotChecked) > 0 || errors.Is(errors.Join(skewed.Errors...), model.ErrBadPath) {
		return ""
	}
	if len(skewed.Errors) > 0 {
		return "fails to render"
	}
	rendered := map[model.Identity]bool{}
	for _, object := range skewed.Objects {
		rendered[p.old.Identify(object)] = true
	}
	var lost []Object
	for _, object := range p.old.Objects {
		identity := p.old.Identify(object)
		if old := c.before.objects[identity]; old != nil && !rendered[identity] && c.after.objects[identity] != nil {
			if c.deletion(old).Fate == apply.Deleted {
				lost = append(lost, objectOf(identity))
			}
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return "removes " + firstFew(durableFirst(lost))
}
