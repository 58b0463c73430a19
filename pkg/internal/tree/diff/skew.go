package diff

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// skews returns the hazards of the moment in which an Application has read the new
// commit's values, and its parent has not yet given it the new chart.
func (c *comparison) skews(ctx context.Context, walker *walk.Walker, pairs []pair) []Hazard {
	exposed := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return !c.canSkew(p) })
	hazards := make([][]Hazard, len(exposed))
	parallel.Each(len(exposed), func(i int) error {
		if harm := c.harmOf(exposed[i], walker.RenderIn(ctx, c.after.Checkout, exposed[i].old)); harm != "" {
			hazards[i] = []Hazard{{
				Name: versionSkew, Place: placeOf(exposed[i].current),
				Message: "it reads the new values before it gets the new chart, and with them the old chart " + harm,
				Remedy:  "turn on ordered upgrades (--argocd-ordered-upgrades) in an earlier commit, or keep the old values beside the new until the chart is upgraded",
			}}
		}
		return nil
	})
	return slices.Concat(hazards...)
}

// canSkew is true if an Application follows the same revision by itself on both sides, and both its values
// and a chart that it names outside the repository change.
func (c *comparison) canSkew(p pair) bool {
	if c.before.Tool().RunsHelm || c.after.Tool().RunsHelm || p.old.Name != p.current.Name || !p.old.Spec.ArgoCD.SyncsByItself() || p.old.Definition.Annotation(application.RevisionAnnotation) != "" ||
		!slices.Equal(c.before.followedBy(p.old), c.after.followedBy(p.current)) {
		return false
	}
	return slices.ContainsFunc(p.old.Charts, func(old walk.Chart) bool {
		return old.Dir == "" && !slices.ContainsFunc(p.current.Charts, func(chart walk.Chart) bool {
			return reflect.DeepEqual(chart.Values, old.Values) || chart.Files.Digest() == old.Files.Digest()
		})
	})
}

// harmOf continues a sentence about the old chart. It quotes no error, since that may hold a secret value.
func (c *comparison) harmOf(p pair, skewed walk.Rendering) string {
	// A values file that has moved is never read with the old chart.
	if len(skewed.NotChecked) > 0 || errors.Is(errors.Join(skewed.Errors...), walk.ErrBadPath) {
		return ""
	}
	if len(skewed.Errors) > 0 {
		return "fails to render"
	}
	rendered := map[walk.Identity]bool{}
	for _, object := range skewed.Objects {
		rendered[c.before.Identify(p.old, object)] = true
	}
	var lost []Object
	for _, object := range p.old.Objects {
		identity := c.before.Identify(p.old, object)
		if old := c.before.objects[identity]; old != nil && !rendered[identity] && c.after.objects[identity] != nil {
			if action, _ := c.deletion(old); action == Removed {
				lost = append(lost, objectOf(identity))
			}
		}
	}
	if len(lost) == 0 {
		return ""
	}
	return "removes " + firstFew(durableFirst(lost))
}
