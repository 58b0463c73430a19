package diff

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

const (
	randomMask  = "(differs on each render)"
	secretMask  = "(hidden)"
	changedMask = "(hidden, changed)"

	// ownPrefix starts the annotations with which bundles steer Argo CD.
	ownPrefix = "aicr-bundler.github.io/"
)

// masked returns both versions of an object, of which the old may be absent,
// without what must not or need not be shown.
func masked(old, current *owned) (before, after fields.Object) {
	before, after = shown(old), shown(current)
	if current.IsCore("Secret") {
		maskSecret(before, after)
	}
	return before, after
}

func shown(object *owned) fields.Object {
	if object == nil {
		return nil
	}
	decoded := object.Whole().Fields()
	if object.Again != nil {
		maskRandom(map[string]any(decoded), map[string]any(object.Again.Whole().Fields()))
	}
	if object.IsArgo("Application") {
		dropLayout(decoded, object)
	}
	// The namespace is part of the identity, whether or not it is written out.
	delete(decoded.Map("metadata"), "namespace")
	// Ordering upgrades stamps all that a root applies.
	annotations := decoded.Map("metadata.annotations")
	maps.DeleteFunc(annotations, func(name string, _ any) bool {
		return strings.HasPrefix(name, ownPrefix) && name != application.HeldAnnotation
	})
	if len(annotations) == 0 {
		delete(decoded.Map("metadata"), "annotations")
	}
	return decoded
}

// maskRandom returns first with a mask wherever again, a second render, differs.
func maskRandom(first, again any) any {
	switch first := first.(type) {
	case map[string]any:
		if other, ok := again.(map[string]any); ok {
			for key, value := range first {
				first[key] = maskRandom(value, other[key])
			}
			return first
		}
	case []any:
		if other, ok := again.([]any); ok && len(other) == len(first) {
			for i, item := range first {
				first[i] = maskRandom(item, other[i])
			}
			return first
		}
	}
	if reflect.DeepEqual(first, again) {
		return first
	}
	return randomMask
}

func maskSecret(before, after fields.Object) {
	for _, field := range []string{"data", "stringData"} {
		old, current := before.Map(field), after.Map(field)
		for key := range current {
			maskNew(old, current, key)
		}
		for key := range old {
			old[key] = secretMask
		}
		// What is not even a map is hidden whole.
		if current == nil && after[field] != nil {
			maskNew(before, after, field)
		}
		if old == nil && before[field] != nil {
			before[field] = secretMask
		}
	}
	for _, version := range []fields.Object{before, after} {
		delete(version.Map("metadata.annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	}
}

func maskNew(old, current fields.Object, key string) {
	if earlier, existed := old[key]; existed && !reflect.DeepEqual(earlier, current[key]) {
		current[key] = changedMask
	} else {
		current[key] = secretMask
	}
}

// dropLayout removes from an Application what renumbering, vendoring and ordering change.
// Of its sources, only the revision of the own repository stays: whatever else
// they change shows in the objects that they render.
func dropLayout(app fields.Object, object *owned) {
	spec, policy := app.Map("spec"), app.Map("spec.syncPolicy")
	if spec == nil {
		return
	}
	delete(spec, "source")
	spec["sources"] = object.follows
	delete(policy, "retry")
	delete(app.Map("metadata.annotations"), application.WaveAnnotation)
	if options, ok := policy["syncOptions"].([]any); ok {
		policy["syncOptions"] = slices.DeleteFunc(options, func(option any) bool { return option == application.ServerSideApply })
	}
}
