package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
)

// The controller merges and patches an Application as a Go type, in which Helm's valuesObject is one opaque field.
const valuesObject = "valuesObject"

// withDefaults returns a generator's template with the set's in each field that it leaves empty.
func withDefaults(own, defaults object) object {
	merged := maps.Clone(own)
	for key, fallback := range defaults {
		switch value := own[key].(type) {
		case object:
			if key != valuesObject {
				merged[key] = withDefaults(value, mapAt(defaults, key))
			}
		case []any:
			if len(value) == 0 {
				merged[key] = fallback
			}
		default:
			if value == nil || reflect.ValueOf(value).IsZero() {
				merged[key] = fallback
			}
		}
	}
	return merged
}

// patched returns an Application after a strategic merge, which cannot change its project.
func patched(app object, patch string) (object, error) {
	changes, err := readPatch(patch)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(app)
	if err == nil {
		text, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(text, changes, patchRules(""))
	}
	var result object
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	mapAt(result, "spec")["project"] = mapAt(app, "spec")["project"]
	return result, err
}

// readPatch returns a patch as JSON, if each of its fields has the type that it has in an Application.
func readPatch(patch string) (text []byte, err error) {
	if text = []byte(patch); !strings.HasPrefix(strings.TrimSpace(patch), "{") {
		text, err = yaml.YAMLToJSON(text)
	} else if err = json.Unmarshal(text, new(object)); err != nil {
		err = fmt.Errorf("it starts with {, so Argo CD reads it as JSON and not as YAML: %w", err)
	}
	if err != nil {
		return nil, err
	}
	return text, declared.Mistyped(json.Unmarshal(text, &struct {
		Metadata metav1.ObjectMeta        `json:"metadata"`
		Spec     declared.ApplicationSpec `json:"spec"`
	}{}), "")
}

// patchRules say how the fields at a path of an Application are merged. Every list but the finalizers is replaced.
type patchRules string

func (p patchRules) Name() string { return string(p) }

func (p patchRules) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if strings.HasSuffix(string(p), ".helm."+valuesObject) {
		return nil, strategicpatch.PatchMeta{}, fmt.Errorf("it and the template both have a map or a list at %s.%s, which Argo CD cannot merge; set that key in only one of them", valuesObject, key)
	}
	return p + "." + patchRules(key), strategicpatch.PatchMeta{}, nil
}

func (p patchRules) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	below, how, err := p.LookupPatchMetadataForStruct(key)
	if p == ".metadata" && key == "finalizers" {
		how.SetPatchStrategies([]string{"merge"})
	}
	return below, how, err
}
