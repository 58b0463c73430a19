package diff

import (
	"errors"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

const (
	randomMask  = "(differs on each render)"
	secretMask  = "(hidden)"
	changedMask = "(hidden, changed)"
)

// masked returns both versions of an object, of which one may be absent,
// without what must not or need not be shown.
func masked(old, current *owned) (before, after map[string]any, err error) {
	before, beforeAgain, oldErr := decode(old)
	after, afterAgain, currentErr := decode(current)
	if err := errors.Join(oldErr, currentErr); err != nil {
		return nil, nil, err
	}
	for _, renders := range [][2]map[string]any{{before, beforeAgain}, {after, afterAgain}} {
		if renders[1] != nil {
			maskRandom(renders[0], renders[1])
		}
	}
	object := old
	if object == nil {
		object = current
	}
	if object.IsSecret() {
		maskSecret(before, after)
	}
	if object.IsArgo("Application") {
		dropLayout(before, old)
		dropLayout(after, current)
	}
	return before, after, nil
}

func decode(object *owned) (first, again map[string]any, err error) {
	if object == nil {
		return nil, nil, nil
	}
	if err := object.Decode(&first); err != nil {
		return nil, nil, err
	}
	if object.Again != nil {
		err = walk.Object{Object: *object.Again}.Decode(&again)
	}
	// The namespace is part of the identity, whether or not it is written out.
	for _, version := range []map[string]any{first, again} {
		delete(child(version, "metadata"), "namespace")
	}
	return first, again, err
}

func child(object map[string]any, key string) map[string]any {
	found, _ := object[key].(map[string]any)
	return found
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

func maskSecret(before, after map[string]any) {
	for _, field := range []string{"data", "stringData"} {
		old, current := child(before, field), child(after, field)
		for key, value := range current {
			if earlier, existed := old[key]; existed && !reflect.DeepEqual(earlier, value) {
				current[key] = changedMask
			} else {
				current[key] = secretMask
			}
		}
		for key := range old {
			old[key] = secretMask
		}
	}
	for _, version := range []map[string]any{before, after} {
		delete(child(child(version, "metadata"), "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	}
}

// dropLayout removes from an Application what renumbering and vendoring change.
// Of its sources, only the revision of the own repository stays: whatever else
// they change shows in the objects that they render.
func dropLayout(app map[string]any, object *owned) {
	if child(app, "spec") == nil {
		return
	}
	metadata, spec := child(app, "metadata"), child(app, "spec")
	policy := child(spec, "syncPolicy")
	delete(spec, "source")
	spec["sources"] = object.follows
	delete(policy, "retry")
	if delete(child(metadata, "annotations"), application.WaveAnnotation); len(child(metadata, "annotations")) == 0 {
		delete(metadata, "annotations")
	}
	if options, ok := policy["syncOptions"].([]any); ok {
		policy["syncOptions"] = slices.DeleteFunc(options, func(option any) bool { return option == application.ServerSideApply })
	}
}
