package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/internal/yamltest"
)

const head = "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n"

// throughHelm wraps objects and returns what Helm makes of them.
func throughHelm(t *testing.T, objects []Object, given map[string]any, apis ...string) []map[string]any {
	t.Helper()
	wrapped, err := Wrap(objects, "# {{ header }}\n")
	require.NoError(t, err)
	var rendered []map[string]any
	for _, name := range wrapped.Templates.Paths() {
		files, err := engine.Render(&chart.Chart{
			Metadata: &chart.Metadata{Name: "c"}, Templates: []*chart.File{{Name: "templates/" + name, Data: wrapped.Templates[name].Data}},
		}, chartutil.Values{"Values": given, "Capabilities": &chartutil.Capabilities{APIVersions: apis}})
		require.NoError(t, err)
		for _, document := range releaseutil.SplitManifests(files["c/templates/"+name]) {
			var object map[string]any
			require.NoError(t, yaml.Unmarshal([]byte(document+"\n"), &object), document)
			if object != nil {
				rendered = append(rendered, object)
			}
		}
	}
	return rendered
}

func TestWrappedObjectsComeThroughHelmUnchanged(t *testing.T) {
	for seed := range uint64(1500) {
		text := head + yamltest.New(seed).Map("", 3)
		if seed%5 == 0 {
			text = "  " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
		}
		var want map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &want))
		objects, err := Parse("m.yaml", []byte(text))
		require.NoError(t, err)
		require.Equal(t, []map[string]any{want}, throughHelm(t, objects, nil), "seed %d:\n%s", seed, text)
	}
}

func TestResourcesCanWaitForTheirOwnCRD(t *testing.T) {
	objects, err := Parse("m.yaml", []byte("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n"+
		"spec: {group: example.com, names: {kind: Widget}}\n---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"))
	require.NoError(t, err)
	skip := map[string]any{SkipUnserved: true}
	require.Len(t, throughHelm(t, objects, nil), 2)
	require.Len(t, throughHelm(t, objects, skip), 1)
	require.Len(t, throughHelm(t, objects, skip, "example.com/v1/Widget"), 2)
}

func TestObjectsWithLikeNamesKeepTheirOwnFiles(t *testing.T) {
	var text strings.Builder
	for _, name := range []string{"a-b", "a:b", "A-B", "a-b-2", strings.Repeat("x", 250), strings.Repeat("x", 251)} {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: _Thing, metadata: {name: %q}}\n", name)
	}
	objects, err := Parse("m.yaml", []byte(text.String()))
	require.NoError(t, err)
	require.Len(t, throughHelm(t, objects, nil), 6)
}

func TestOversizedCountsEscapes(t *testing.T) {
	for character, want := range map[string]bool{"x": false, "<": true} {
		require.Equal(t, want, HoldsOversized([]byte(head+"data: a"+strings.Repeat(character, 50_000)+"\n")), character)
	}
}

func FuzzWrap(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(yamltest.New(seed).Map("", 2))
	}
	f.Fuzz(func(t *testing.T, body string) {
		text, err := yamldoc.Text("", []byte(head+body+"\n"))
		var want map[string]any
		if err != nil || yaml.Unmarshal(text, &want) != nil {
			return
		}
		if objects, err := Parse("", text); err == nil && len(objects) == 1 && objects[0].Kind == "Thing" && !strings.Contains(body, hookAnnotation) {
			require.Equal(t, []map[string]any{want}, throughHelm(t, objects, nil))
		}
	})
}

func FuzzRender(f *testing.F) {
	f.Add(`{{ $v := index .Values "a" }}`+head+`x: {{ toYaml $v | nindent 2 }}{{ range $v }}{{ . | default 1 }}{{ else }}{{ end }}`, "text")
	f.Add(`{{ define "t" }}{{ template "t" . }}{{ end }}{{ with .Chart }}{{ trunc -3 .Name }}{{ end }}`, "a\nb")
	f.Fuzz(func(t *testing.T, template, value string) {
		objects, err := Render("m.yaml", []byte(template), Context{Component: "a", Values: values.StringMap(map[string]string{"v": value}, values.Origin{})})
		if err != nil {
			require.True(t, problem.Is(err), "a fault in a template is bad input: %v", err)
		}
		for _, object := range objects {
			require.NotEmpty(t, object.Kind)
		}
	})
}
