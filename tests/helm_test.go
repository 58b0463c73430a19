package tests

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// object is a parsed YAML document.
type object = map[string]any

func parse(t *testing.T, text string) object {
	t.Helper()
	parsed := object{}
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed
}

// dig follows keys through maps, and returns nil where one is missing.
func dig(value any, keys ...string) any {
	for _, key := range keys {
		fields, _ := value.(object)
		value = fields[key]
	}
	return value
}

// parseAll returns the documents of texts as a set: sorted, and without empty ones.
func parseAll(t *testing.T, texts ...string) []object {
	t.Helper()
	var objects []object
	for _, text := range texts {
		for _, document := range releaseutil.SplitManifests(text) {
			if parsed := parse(t, document+"\n"); len(parsed) > 0 {
				objects = append(objects, parsed)
			}
		}
	}
	return sorted(t, objects)
}

func sorted(t *testing.T, objects []object) []object {
	t.Helper()
	key := func(o object) string {
		text, err := json.Marshal([]any{o["kind"], o["metadata"]})
		require.NoError(t, err)
		return string(text)
	}
	slices.SortFunc(objects, func(a, b object) int { return cmp.Compare(key(a), key(b)) })
	return objects
}

// helmTemplate is the yardstick: Helm's own loader, schema check and engine,
// with none of the code under test.
func helmTemplate(t *testing.T, loaded *chart.Chart, release, namespace, valuesText string) []object {
	t.Helper()
	values := parse(t, valuesText)
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
	require.NoError(t, chartutil.ProcessDependenciesWithMerge(loaded, values))
	context, err := chartutil.ToRenderValues(loaded, values, chartutil.ReleaseOptions{Name: release, Namespace: namespace, IsInstall: true, Revision: 1}, capabilities)
	require.NoError(t, err)
	rendered, err := engine.Render(loaded, context)
	require.NoError(t, err)
	var texts []string
	for name, text := range rendered {
		if !strings.HasSuffix(name, "NOTES.txt") {
			texts = append(texts, text)
		}
	}
	for _, crd := range loaded.CRDObjects() {
		texts = append(texts, string(crd.File.Data))
	}
	return parseAll(t, texts...)
}

func loadFolder(t *testing.T, dir string) *chart.Chart {
	t.Helper()
	loaded, err := loader.LoadDir(dir)
	require.NoError(t, err)
	return loaded
}

func loadArchive(t *testing.T, packed fixture.Chart) *chart.Chart {
	t.Helper()
	loaded, err := loader.LoadArchive(bytes.NewReader(packed.Archive))
	require.NoError(t, err)
	return loaded
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + data + "\n"
}
