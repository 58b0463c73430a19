//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// values are a chart's. testdata/charts/workload/values.yaml explains those that tests set.
type values map[string]any

// unschedulable keeps a workload's Pods pending.
func unschedulable() values { return values{"nodeSelector": values{"pool": "none"}} }

// component is an entry of a recipe.
type component struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace,omitempty"`
	Source    string   `json:"source,omitempty"`
	Chart     string   `json:"chart,omitempty"`
	Version   string   `json:"version,omitempty"`
	Path      string   `json:"path,omitempty"`
	Tag       string   `json:"tag,omitempty"`
	DependsOn []string `json:"dependencyRefs,omitempty"`
	Overrides values   `json:"overrides,omitempty"`
	Manifests []string `json:"rawManifestFiles,omitempty"`
}

// workload is the workload chart from a repository.
func workload(source, namespace, name string, overrides values) component {
	return component{Name: name, Namespace: namespace, Source: source, Chart: "workload", Version: "1.0.0", Overrides: overrides}
}

// writeRecipe writes a recipe with the files that it names, and returns its path.
func writeRecipe(t *testing.T, files fixture.Files, components ...component) string {
	t.Helper()
	dir := t.TempDir()
	merged(files, fixture.Files{"recipe.yaml": toYAML(t, map[string][]component{"componentRefs": components})}).Write(t, dir)
	return filepath.Join(dir, "recipe.yaml")
}

func toYAML(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// testdata reads a folder of testdata, and replaces text by the given pairs.
func testdata(t *testing.T, dir string, oldAndNew ...string) fixture.Files {
	t.Helper()
	files := fixture.Read(t, filepath.Join("testdata", dir))
	for name, text := range files {
		files[name] = strings.NewReplacer(oldAndNew...).Replace(text)
	}
	return files
}

func merged(trees ...fixture.Files) fixture.Files {
	all := fixture.Files{}
	for _, tree := range trees {
		maps.Copy(all, tree)
	}
	return all
}

func under(dir string, files fixture.Files) fixture.Files {
	moved := fixture.Files{}
	for name, text := range files {
		moved[path.Join(dir, name)] = text
	}
	return moved
}

func workloadChart(t *testing.T) fixture.Chart {
	t.Helper()
	return fixture.NewChart(t, "workload", "1.0.0", testdata(t, "charts/workload"))
}

// operatorChart is the workload chart with a CRD for Widgets.
func operatorChart(t *testing.T) fixture.Chart {
	t.Helper()
	files := merged(testdata(t, "charts/workload"), fixture.Files{"crds/widget.yaml": crd("Widget", "A widget.")})
	delete(files, "Chart.yaml")
	return fixture.NewChart(t, "operator", "v1.0.0", files)
}

// upstreamFiles is a third party's Git repository: kustomizations, and a chart with an unpacked dependency.
func upstreamFiles(t *testing.T) fixture.Files {
	t.Helper()
	return merged(testdata(t, "upstream"), under("charts/portal/charts/workload", testdata(t, "charts/workload")))
}

// crd defines a namespaced kind of example.com/v1.
func crd(kind, description string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[1]ss.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: %[2]s, plural: %[1]ss}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: %[3]s
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, strings.ToLower(kind), kind, description)
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {key: %s}\n", name, value)
}
