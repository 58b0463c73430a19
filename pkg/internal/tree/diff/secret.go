package diff

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// keyPattern matches the keys of data, labels and annotations. Any other may hold its value, as password:hunter2 does.
var keyPattern = regexp.MustCompile(`^[\w./-]+$`)

// isMeantAsSecret allows for a slip in the kind or the apiVersion. A custom kind of that name is none, unless it has data.
func isMeantAsSecret(object fields.Object) bool {
	group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
	return hasKey(object, "stringData") || (isCalledSecret(object) && (!strings.Contains(group, ".") || hasKey(object, "data")))
}

func isCalledSecret(object fields.Object) bool {
	kind := strings.ToLower(object.Text("kind"))
	_, isNear := problem.Nearest(kind, []string{"secret"})
	return kind != "" && isNear
}

func hasKey(object fields.Object, name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(object)), func(key string) bool { return strings.EqualFold(key, name) })
}

// maskSecretsIn masks the Secrets that another object holds as a template. A mere reference to one has no data.
func maskSecretsIn(old, current any) {
	isSecret := func(object fields.Object) bool {
		return (hasKey(object, "data") || hasKey(object, "stringData")) && isCalledSecret(object)
	}
	if before, after := asMap(old), asMap(current); isSecret(before) || isSecret(after) {
		maskSecret(before, after)
		return
	}
	eachPart(old, current, func(_ string, before, after any) { maskSecretsIn(before, after) })
}

// maskSecret shows only what is known to be harmless, since a slip can put the data under any field.
func maskSecret(before, after fields.Object) {
	for _, version := range []fields.Object{before, after} {
		delete(version.Map("metadata.annotations"), "kubectl.kubernetes.io/last-applied-configuration")
	}
	maskFields(nil, before, after)
}

// maskFields keeps the keys of a Secret's fields and of its labels and annotations, and hides whole what lies deeper.
func maskFields(parent fields.Path, before, after fields.Object) {
	gatherOddKeys(before)
	gatherOddKeys(after)
	for _, key := range keysOf(before, after) {
		path, old, current := parent.Child(key), before[key], after[key]
		isAny := func(patterns ...string) bool {
			return slices.ContainsFunc(patterns, func(dotted string) bool {
				pattern := fields.Split(dotted)
				return len(pattern) == len(path) && path.IsWithin(pattern)
			})
		}
		switch {
		case isAny("metadata.finalizers", "metadata.ownerReferences"):
		case isScalar(old) && isScalar(current) && isAny("apiVersion", "kind", "type", "immutable",
			"metadata.name", "metadata.generateName", "metadata.namespace", "metadata.labels.*", "metadata.annotations.*"):
		case key != oddKeys && isMapOrNil(old) && isMapOrNil(current) && isAny("*", "metadata.labels", "metadata.annotations"):
			maskFields(path, asMap(old), asMap(current))
		default:
			hide(before, after, key)
		}
	}
}

const oddKeys = "(invalid keys)"

func gatherOddKeys(object fields.Object) {
	odd := map[string]any{}
	for key, value := range object {
		if !keyPattern.MatchString(key) {
			odd[key] = value
			delete(object, key)
		}
	}
	if len(odd) > 0 {
		object[oddKeys] = odd
	}
}

func isScalar(value any) bool {
	_, isList := value.([]any)
	return !isList && asMap(value) == nil
}

func isMapOrNil(value any) bool { return value == nil || asMap(value) != nil }
