package verify

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"time"

	"github.com/itchyny/gojq"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// keepsDrifting reports whether an object's two renders differ in something that Argo CD compares.
func (v *verifier) keepsDrifting(ctx context.Context, app *walk.App, object walk.Object) bool {
	if object.Again == nil || app.Treat(object).IsHook {
		return false
	}
	var whole struct {
		Spec struct {
			IgnoreDifferences []application.IgnoreDifference
		}
	}
	_ = app.Definition.Decode(&whole) // an entry that cannot be read ignores nothing
	first, second := asCompared(object), asCompared(walk.Object{Object: *object.Again})
	identity := v.tree.Identify(app, object)
	for _, entry := range whole.Spec.IgnoreDifferences {
		if application.Matcher(entry.Group)(identity.Group) && application.Matcher(entry.Kind)(identity.Kind) &&
			(entry.Name == "" || entry.Name == identity.Name) && (entry.Namespace == "" || entry.Namespace == identity.Namespace) {
			first, second = without(ctx, first, entry), without(ctx, second, entry)
		}
	}
	return !reflect.DeepEqual(first, second)
}

// asCompared returns an object with a Secret's stringData in its data, where Argo CD puts it.
func asCompared(object walk.Object) any {
	var fields map[string]any
	_ = object.Decode(&fields) // it was parsed before
	if texts, ok := fields["stringData"].(map[string]any); ok && object.IsSecret() {
		data, _ := fields["data"].(map[string]any)
		maps.Copy(texts, data)
		fields["data"] = texts
		delete(fields, "stringData")
	}
	return fields
}

// without removes what an entry ignores. As in Argo CD, a path that fails removes nothing.
func without(ctx context.Context, object any, entry application.IgnoreDifference) any {
	for _, pointer := range entry.JSONPointers {
		object = withoutPointer(object, pointer)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, expression := range entry.JQPathExpressions {
		if query, err := gojq.Parse("del(" + expression + ")"); err == nil {
			result, _ := query.RunWithContext(ctx, object).Next()
			if rest, isObject := result.(map[string]any); isObject {
				object = rest
			}
		}
	}
	return object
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
