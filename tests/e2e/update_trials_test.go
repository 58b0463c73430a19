//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// syncMethods are the sync options that choose how Argo CD sends an object.
func syncMethods() []string {
	return []string{"ServerSideApply=false", "ServerSideApply=true", "Replace=true"}
}

// updateTrial is two versions of an object, as JSON.
type updateTrial struct {
	name, kind, method, about string
	old, updated              string
}

// updateTrials numbers trials, so that no two share a name, an address or a port.
type updateTrials struct {
	// methods are the ways in which an update is sent.
	methods []string
	all     []updateTrial
	// written counts those at the start that are not random.
	written      int
	hosts, ports int
}

func (u *updateTrials) add(t *testing.T, old, updated map[string]any, method, about string) {
	t.Helper()
	var texts [2]string
	for i, fields := range []map[string]any{old, updated} {
		object := unstructured.Unstructured{Object: runtime.DeepCopyJSON(fields)}
		if !strings.Contains(object.GetName(), "${N}") {
			object.SetName("t${N}")
		}
		object.SetNamespace("")
		if object.SetAnnotations(nil); slices.Contains(syncMethods(), method) {
			object.SetAnnotations(map[string]string{"argocd.argoproj.io/sync-options": method})
		}
		text, err := json.Marshal(object.Object)
		require.NoError(t, err)
		texts[i] = string(text)
	}
	// The server allocates from neither of these ranges by itself.
	u.hosts, u.ports = u.hosts+strings.Count(texts[0]+texts[1], "${HOST}"), u.ports+strings.Count(texts[0]+texts[1], "${PORT}")
	number := strconv.Itoa(len(u.all))
	fill := strings.NewReplacer("${N}", number, "${HOST}", strconv.Itoa(10+u.hosts), `"${PORT}"`, strconv.Itoa(30000+u.ports))
	u.all = append(u.all, updateTrial{
		name: "t" + number, kind: fmt.Sprint(old["kind"]), method: method, about: about, old: fill.Replace(texts[0]), updated: fill.Replace(texts[1]),
	})
}

// withField returns value with another value at path, or with nothing there for nil.
func withField(value any, path []string, other any) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(other)
	}
	if list, isList := value.([]any); isList {
		i, _ := strconv.Atoi(path[0])
		list = slices.Clone(list)
		list[i] = withField(list[i], path[1:], other)
		return slices.DeleteFunc(list, func(item any) bool { return item == nil })
	}
	old, _ := value.(map[string]any)
	fields := map[string]any{}
	maps.Copy(fields, old)
	if fields[path[0]] = withField(fields[path[0]], path[1:], other); fields[path[0]] == nil {
		delete(fields, path[0])
	}
	return fields
}

// addWritten adds the changes of testdata/updates, and returns their objects.
func (u *updateTrials) addWritten(t *testing.T) (objects []map[string]any) {
	t.Helper()
	text, err := os.ReadFile("testdata/updates/changes.yaml")
	require.NoError(t, err)
	var entries []struct {
		Object  map[string]any
		Changes []map[string]any
	}
	require.NoError(t, yaml.Unmarshal(text, &entries))
	for _, entry := range entries {
		objects = append(objects, entry.Object)
		for _, change := range entry.Changes {
			changed := entry.Object
			for _, field := range slices.Sorted(maps.Keys(change)) {
				changed = withField(changed, strings.Split(field, "."), change[field]).(map[string]any)
			}
			for _, method := range u.methods {
				u.add(t, entry.Object, changed, method, fmt.Sprint("to ", change))
				u.add(t, changed, entry.Object, method, fmt.Sprint("back from ", change))
			}
		}
	}
	return objects
}

// addRandom changes, removes or adds one field of an object, with each kind as likely as any other.
func (u *updateTrials) addRandom(t *testing.T, objects []map[string]any, seed uint64, count int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // the trials must repeat
	byKind := map[string][]map[string]any{}
	for _, object := range objects {
		byKind[fmt.Sprint(object["kind"])] = append(byKind[fmt.Sprint(object["kind"])], object)
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	for range count {
		ofKind := byKind[kinds[random.IntN(len(kinds))]]
		object := ofKind[random.IntN(len(ofKind))]
		edits := editsOf(nil, object)
		if len(edits) == 0 {
			continue
		}
		edit, method := edits[random.IntN(len(edits))], u.methods[random.IntN(len(u.methods))]
		if changed := withField(object, edit.path, edit.value).(map[string]any); random.IntN(2) == 0 {
			u.add(t, object, changed, method, fmt.Sprint("to ", edit))
		} else {
			u.add(t, changed, object, method, fmt.Sprint("back from ", edit))
		}
	}
}

type fieldEdit struct {
	path  []string
	value any
}

// editsOf knows nothing of what the fields mean.
func editsOf(path []string, value any) (edits []fieldEdit) {
	if len(path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0]) {
		return nil
	} else if len(path) > 0 {
		edits = append(edits, fieldEdit{path, nil})
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			edits = append(edits, editsOf(append(slices.Clip(path), key), value[key])...)
		}
	case []any:
		for i, item := range value {
			edits = append(edits, editsOf(append(slices.Clip(path), strconv.Itoa(i)), item)...)
		}
	case string:
		edits = append(edits, fieldEdit{path, value + "x"})
	case bool:
		edits = append(edits, fieldEdit{path, !value})
	case int64:
		edits = append(edits, fieldEdit{path, value + 1})
	case float64:
		edits = append(edits, fieldEdit{path, value + 1})
	}
	return edits
}

// realObjects returns the objects of built-in kinds that some real charts render.
func realObjects(t *testing.T) (objects []map[string]any) {
	t.Helper()
	for _, chart := range []string{"aws-ebs-csi-driver-2.55.0", "cert-manager-v1.17.2", "gpu-operator-v25.10.1", "node-feature-discovery-0.18.2"} {
		rendered := lab.ParseObjects(t, lab.NewShell(t).Run(t, "helm", "template", "real", fixture.Shared(t, "charts", chart+".tgz")))
		for _, key := range rendered.Keys() {
			if group := rendered[key].GroupVersionKind().Group; !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
				objects = append(objects, rendered[key].Object)
			}
		}
	}
	return objects
}
