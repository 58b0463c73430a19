package verify

import (
	"fmt"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// templatedCRDs finds, once for each kind, what a first install needs before its own templates have defined it.
// Wrapped manifests have none, since their bundle applies the CRDs first.
func templatedCRDs(r *reporter, unit *model.Unit) {
	chart, isAtHand := unit.ReleasedChart()
	if !isAtHand || chart.IsWrapped() || !unit.IsWhole() {
		return
	}
	isRendered, reported := sync.OnceValue(func() func(model.Object) bool { return r.atFirstInstall(unit) }), map[[2]string]bool{}
	for _, o := range unit.Objects {
		kind := [2]string{o.Group(), o.Kind}
		if reported[kind] || !r.lacksKind(unit, o) || !isRendered()(o) {
			continue
		}
		reported[kind] = true
		name := nameOf(unit, o)
		finding := Finding{
			Object: name, Message: fmt.Sprintf("the CRD of %s is among the chart's templates, and Helm looks up the kind before it applies that, so a first install fails", name),
			Remedy: "move the CRD to the chart's crds/, or turn it off in the values and install it from an earlier component; if the cluster has it, pass it with --crds",
		}
		if unit.Index.Given.CRD(o.Group(), o.Kind) != nil {
			finding.Message = fmt.Sprintf("the cluster does not serve %s yet, and Helm looks up %s before it applies the CRD among the chart's templates", o.APIVersion, name)
			finding.Remedy = "deploy the new CRD first, and move the resource to that version in a second change"
		}
		if slices.ContainsFunc(unit.Index.Units, func(other *model.Unit) bool { return !other.IsWhole() && !r.tree.ComesAfter(other, unit) }) {
			finding.Severity, finding.Message = Warning, finding.Message+" unless a release that was not checked supplies it"
		}
		r.addAt(unit, r.objectPlace(object{Object: o, unit: unit}, ""), finding)
	}
}

// lacksKind reports whether an object's own release defines its kind too late, and nothing else may do so in time.
func (r *reporter) lacksKind(unit *model.Unit, object model.Object) bool {
	definers := unit.Index.Defining(object.Group(), object.Kind)
	if !slices.ContainsFunc(definers, func(crd model.Use) bool { return crd.Unit == unit }) {
		return false
	}
	given := unit.Index.Given
	isInTime := func(crd model.Use) bool {
		if crd.Unit != unit {
			return !r.tree.ComesAfter(crd.Unit, unit)
		}
		return !apply.NeedsKindBefore(object.Subject(), crd.Object().Subject())
	}
	return !slices.ContainsFunc(definers, isInTime) && !slices.Contains(given.Capabilities(), object.APIVersion+"/"+object.Kind) && !given.Lists(object.APIVersion, object.Kind)
}

// atFirstInstall picks the objects that a chart is known to render before the cluster has the CRDs of its templates.
// The tree has it rendered with those, and it may ask for them.
func (r *reporter) atFirstInstall(unit *model.Unit) func(model.Object) bool {
	served := r.apisBefore(unit)
	unserved := slices.DeleteFunc(slices.Clone(unit.Asks), func(api string) bool { return slices.Contains(served, api) })
	if len(unserved) == 0 {
		return func(model.Object) bool { return true }
	}
	isRendered := map[model.Identity]bool{}
	for _, o := range unit.RenderWithout(r.ctx, unserved).Objects {
		isRendered[unit.Identify(o)] = true
	}
	return func(o model.Object) bool { return isRendered[unit.Identify(o)] }
}

// apisBefore returns those that the cluster is sure to have when a release's templates are first rendered.
func (r *reporter) apisBefore(unit *model.Unit) []string {
	apis := unit.Index.Given.Capabilities()
	for _, use := range unit.Index.OfKind("apiextensions.k8s.io", "CustomResourceDefinition") {
		if crd := use.Object(); r.tree.ComesAfter(unit, use.Unit) || (use.Unit == unit && crd.Phases == apply.CRDs) {
			apis = append(apis, crd.Defines.APIs...)
		}
	}
	return apis
}
