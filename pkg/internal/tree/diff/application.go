package diff

import (
	"bytes"
	"io/fs"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// view is how much of an Application is compared.
type view int

const (
	// settingsView has all but its sources, whose changes show in the objects that they render.
	settingsView view = iota
	// wholeView is for one whose objects show nothing.
	wholeView
	// bundleView also leaves out what follows from a bundle's layout.
	bundleView
	// adoptionView leaves out all that a bundle decides, for an Application that only one side generates.
	adoptionView
)

// viewOf takes nil for an object that is new.
func (c *comparison) viewOf(old, current *owned) view {
	switch was, is := c.before.isGenerated(old), c.after.isGenerated(current); {
	case was && is:
		return bundleView
	case was || is:
		return adoptionView
	}
	return settingsView
}

// isGenerated is true for an Application that aicr wrote, also where a root of the user's own leads to its bundle.
func (s side) isGenerated(object *owned) bool {
	if object == nil || !object.InCheckout || !object.IsArgo("Application") || (!object.isDefinition && len(object.unit.Charts) > 0) {
		return false
	}
	text, _ := fs.ReadFile(s.tree.Checkout.FS, object.File) // it was read a moment ago
	return bytes.HasPrefix(yamldoc.Normalize(text), []byte(yamldoc.MarkerStart))
}

// apply takes out of both versions of an Application what the view leaves out. Of the sources, the revision of the own repository always stays.
func (v view) apply(before, after fields.Object, old, current *owned) {
	if v == wholeView {
		for _, field := range []string{"spec.source", "spec.sources"} {
			hideValues(before.Get(field), after.Get(field))
		}
		return
	}
	// Vendoring decides both how long an Application retries and whether it is known to be too large for client-side apply.
	isVendored := func(app fields.Object) bool {
		return app.Map("spec.source") != nil && app.Text("spec.source.chart")+app.Text("spec.source.helm.values") == ""
	}
	isRelaid := v == adoptionView || (v == bundleView && isVendored(before) != isVendored(after))
	const retry = "spec.syncPolicy.retry"
	dropsRetry := isRelaid || (v == bundleView && isOrdered(before) != isOrdered(after)) || reflect.DeepEqual(before.Get(retry), after.Get(retry))
	for i, app := range []fields.Object{before, after} {
		spec, policy := app.Map("spec"), app.Map("spec.syncPolicy")
		if spec == nil {
			continue
		}
		delete(spec, "source")
		if spec["sources"] = []*owned{old, current}[i].follows; v != settingsView {
			delete(app.Map("metadata.annotations"), application.WaveAnnotation)
		}
		if dropsRetry {
			delete(policy, "retry")
		}
		if options, ok := policy["syncOptions"].([]any); ok && isRelaid {
			if options = slices.DeleteFunc(options, func(option any) bool { return option == application.ServerSideApply }); len(options) > 0 {
				policy["syncOptions"] = options
			} else {
				delete(policy, "syncOptions")
			}
		}
	}
}

// isOrdered is true for the root of a bundle with ordered upgrades, and for its children.
func isOrdered(app fields.Object) bool {
	return app.Map("spec.source.kustomize.commonAnnotations")[application.RevisionAnnotation] != nil || app.Map("metadata.annotations")[application.RevisionAnnotation] != nil
}

// hideValues masks, in both versions of a source, all that may become a Secret's data.
func hideValues(old, current any) {
	eachPart(old, current, func(key string, before, after any) {
		if slices.Contains([]string{"values", "valuesObject", "value", "patch", "string", "array", "map"}, key) {
			hide(asMap(old), asMap(current), key)
		} else {
			hideValues(before, after)
		}
	})
}
