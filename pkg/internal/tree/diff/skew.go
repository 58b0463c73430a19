package diff

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// avoidSkew offers ordered upgrades only where there is a root to hand each commit down.
func (c *comparison) avoidSkew() string {
	const keep = "keep the old values beside the new until the chart is upgraded"
	if c.after.tree.Tool().Name != "" {
		return keep
	}
	return "turn on ordered upgrades (--argocd-ordered-upgrades) in an earlier commit, or " + keep
}

// versionSkew looks at the moment in which an Application has read the new
// commit's values, and its parent has not yet given it the new chart.
func versionSkew(ctx context.Context, c *comparison, p pair) []Hazard {
	if !c.canSkew(p) {
		return nil
	}
	harm, lost := c.harmOf(p.old, c.skewed(ctx, p.old))
	if harm == "" {
		return nil
	}
	return []Hazard{{
		Place: placeOf(p.current), Message: "it reads the new values before it gets the new chart, and with them the old chart " + harm,
		Objects: membersOf(lost), Remedy: c.avoidSkew(),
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
func (c *comparison) harmOf(unit *model.Unit, skewed model.Rendering) (harm string, lost []Object) {
	// A values file that has moved is never read with the old chart.
	if len(skewed.NotChecked) > 0 || errors.Is(errors.Join(skewed.Errors...), model.ErrBadPath) {
		return "", nil
	}
	if len(skewed.Errors) > 0 {
		return "fails to render", nil
	}
	for _, object := range c.prunedInSkew(unit, c.byIdentity(unit, skewed)) {
		lost = append(lost, objectOf(object.identity))
	}
	if len(lost) == 0 {
		return "", nil
	}
	return "removes " + markup.FirstFew(durableFirst(lost)), lost
}

// prunedInSkew returns the objects that both sides have, and that the unit deletes in between.
func (c *comparison) prunedInSkew(unit *model.Unit, between map[model.Identity]model.Object) []*owned {
	return slices.DeleteFunc(slices.Clone(c.before.held[unit]), func(old *owned) bool {
		_, isRendered := between[old.identity]
		return isRendered || old.isDefinition || old.identity.Name != old.Name || c.after.objects[old.identity] == nil || c.deletion(old).Fate != apply.Deleted
	})
}

func (c *comparison) byIdentity(unit *model.Unit, rendering model.Rendering) map[model.Identity]model.Object {
	objects := map[model.Identity]model.Object{}
	for _, object := range rendering.Objects {
		objects[c.before.scopes.identify(unit, object)] = object
	}
	return objects
}
