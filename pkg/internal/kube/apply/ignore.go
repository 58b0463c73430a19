package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

const jqTimeout = 5 * time.Second

// Drifts reports whether two versions of an object differ in something that the Application compares.
func (a ArgoCD) Drifts(ctx context.Context, object Object, first, second fields.Object) bool {
	compared := func(version fields.Object) any {
		if texts := version.Map("stringData"); texts != nil && object.Kind == "Secret" && object.Group == "" {
			data := maps.Clone(texts)
			maps.Copy(data, version.Map("data"))
			version = maps.Clone(version)
			version["data"] = data
			delete(version, "stringData")
		}
		return a.withoutIgnored(ctx, object, version)
	}
	return !reflect.DeepEqual(compared(first), compared(second))
}

// Kept returns the fields that a sync leaves as they are in the cluster, among those that any of the versions has.
func (a ArgoCD) Kept(ctx context.Context, object Object, versions ...fields.Object) (kept []fields.Path) {
	if !a.has("RespectIgnoreDifferences=true") {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, jqTimeout)
	defer cancel()
	for _, entry := range a.Ignores {
		for i := 0; i < len(versions) && selects(entry, object); i++ {
			kept = append(kept, slices.DeleteFunc(ignoredPaths(ctx, entry, versions[i]), func(path fields.Path) bool { return versions[i].At(path) == nil })...)
		}
	}
	return kept
}

func ignoredPaths(ctx context.Context, entry application.IgnoreDifference, version fields.Object) (paths []fields.Path) {
	for _, pointer := range entry.JSONPointers {
		var path fields.Path
		for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
			path = append(path, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		paths = append(paths, path)
	}
	for _, expression := range entry.JQPathExpressions {
		found, _ := evaluate(ctx, "[path("+expression+")]", asJSON(version)).([]any)
		for _, steps := range found {
			var path fields.Path
			list, _ := steps.([]any)
			for _, step := range list {
				path = append(path, fmt.Sprint(step))
			}
			paths = append(paths, path)
		}
	}
	return paths
}

// evaluate returns the first result of a jq program, which is nil or an error if that fails.
func evaluate(ctx context.Context, program string, input any) (result any) {
	if query, err := gojq.Parse(program); err == nil {
		result, _ = query.RunWithContext(ctx, input).Next()
	}
	return result
}

// withoutIgnored removes what ignoreDifferences names. As in Argo CD, a path that fails removes nothing.
func (a ArgoCD) withoutIgnored(ctx context.Context, object Object, version fields.Object) any {
	ctx, cancel := context.WithTimeout(ctx, jqTimeout)
	defer cancel()
	rest := asJSON(version)
	for _, entry := range a.Ignores {
		if !selects(entry, object) {
			continue
		}
		for _, pointer := range entry.JSONPointers {
			rest = withoutPointer(rest, pointer)
		}
		for _, expression := range entry.JQPathExpressions {
			if left, isObject := evaluate(ctx, "del("+expression+")", rest).(map[string]any); isObject {
				rest = left
			}
		}
	}
	return rest
}

func selects(entry application.IgnoreDifference, object Object) bool {
	return application.Matcher(entry.Group)(object.Group) && application.Matcher(entry.Kind)(object.Kind) &&
		(entry.Name == "" || entry.Name == object.Name) && (entry.Namespace == "" || entry.Namespace == object.Namespace)
}

// asJSON returns a copy that holds only the types that jq knows.
func asJSON(version fields.Object) (value any) {
	if text, err := json.Marshal(version); err == nil {
		_ = json.Unmarshal(text, &value) // it was written a moment ago
	}
	return value
}

func withoutPointer(object any, pointer string) any {
	text, err := json.Marshal(object)
	operation, pointerErr := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}})
	patch, patchErr := jsonpatch.DecodePatch(operation)
	if errors.Join(err, pointerErr, patchErr) != nil {
		return object
	}
	var rest any
	if text, err = patch.Apply(text); err != nil || json.Unmarshal(text, &rest) != nil {
		return object
	}
	return rest
}
