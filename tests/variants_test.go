package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
	}
	for example, args := range map[string][]string{"gpu-stack": bundleArgs(), "site": {"bundle", "--site", "site.yaml", "-o", "bundle"}} {
		clean := fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", example))
		w := newWorkspace(t, clean)
		w.exits(0, args...)
		want := w.read("bundle")
		for name, save := range map[string]func(string) string{
			"BOM":             func(text string) string { return "\ufeff" + text },
			"UTF-16LE":        utf16(unicode.LittleEndian),
			"UTF-16BE":        utf16(unicode.BigEndian),
			"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
			"markers":         func(text string) string { return "---\n# nothing\n---\n" + text + "...\n---\n" },
		} {
			t.Run(example+" "+name, func(t *testing.T) {
				t.Parallel()
				saved := merged(clean)
				for file, text := range saved {
					// A chart is Helm's to read, and is copied as it is.
					if !strings.Contains(file, "charts/") && (name != "markers" || !strings.Contains(text, "{{-")) {
						saved[file] = save(text)
					}
				}
				w := newWorkspace(t, saved)
				w.exits(0, args...)
				assert.Equal(t, withoutRecords(merged(want)), withoutRecords(w.read("bundle")))
			})
		}
	}
}

func TestRecipesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	want := withoutRecords(freshBundle(t, fixture.Files{
		"recipe.yaml": `componentRefs:
- {name: a, namespace: apps, type: Helm, source: "oci://example.com/charts", version: "1.10", valuesFile: a.yaml}
- {name: b, namespace: apps, type: Helm, source: "oci://example.com/charts", version: "1.10", manifestFiles: [m.yaml]}`,
		"a.yaml": "first: {cpu: 1}\nsecond: {cpu: 1, memory: 2}\n",
		"m.yaml": configMap("x", "a: b") + "---\n" + configMap("z", "a: b"),
	}))
	files := fixture.Files{
		"mes fichiers/é.yaml": "first: &small {cpu: 1}\nsecond:\n  <<: *small\n  memory: 2\n",
		"comments.yaml":       "# nothing here\n",
		"list.yaml": "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: b}}\n" +
			"- {apiVersion: v1, kind: ConfigMap, metadata: {name: z}, data: {a: b}}\n",
	}
	for name, recipe := range map[string]string{
		"YAML": `x-chart: &chart {namespace: apps, type: helm, source: "oci://example.com/charts/", version: 1.10, name: shadowed}
componentRefs:
- {name: a, <<: *chart, valuesFile: ./mes fichiers/é.yaml, healthCheckSkip: true}
- {<<: *chart, name: b, valuesFile: comments.yaml, manifestFiles: [comments.yaml, list.yaml], patches: null}`,
		"JSON": "{\n\t\"apiVersion\": \"aicr.nvidia.com/v1alpha1\", \"metadata\": {\"selectedProfile\": \"\\ud83d\\ude00\"}, \"componentRefs\": [\n" +
			`{"name": "a", "namespace": "apps", "source": "oci:\/\/example.com\/charts", "version": 1.10, "valuesFile": "mes fichiers\\\u00e9.yaml"},` +
			`{"name": "b", "namespace": "apps", "source": "oci://example.com/charts", "version": "1.10", "rawManifestFiles": ["list.yaml"]}]}`,
	} {
		assert.Equal(t, want, withoutRecords(freshBundle(t, merged(files, fixture.Files{"recipe.yaml": recipe}))), name)
	}
}

// Helm takes a values file as it is, while kubectl and Argo CD end a manifest's last line.
func TestABlockScalarOnAnUnendedLastLine(t *testing.T) {
	t.Parallel()
	files := freshBundle(t, fixture.Files{
		"recipe.yaml": "componentRefs: [{name: a, namespace: a, source: 'https://charts.example.com', version: 1.0.0, valuesFile: v.yaml, rawManifestFiles: [m.yaml]}]",
		"v.yaml":      "text: |\n  abc",
		"m.yaml":      "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |\n    abc",
	})
	assert.Equal(t, object{"text": "abc"}, parse(t, files["001-a/bundle-values.yaml"]))
	assert.Equal(t, object{"text": "abc\n"}, parse(t, files["002-a-post/templates/configmap-a.yaml"])["data"])
}

func TestLimitsGiveAClearRefusal(t *testing.T) {
	t.Parallel()
	bomb := []string{"a0: &a0 [x, x, x, x, x, x, x, x, x]"}
	for i := range 12 {
		bomb = append(bomb, fmt.Sprintf("a%d: &a%[1]d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9)))
	}
	for want, text := range map[string]string{
		"m.yaml: is larger than the limit of 16 MiB":                                            strings.Repeat("#", 17<<20),
		"m.yaml:1: nested deeper than the limit of 200 levels":                                  "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"m.yaml:2: not valid YAML: nested deeper than the limit of 200 levels":                  "a: 1\nb: " + strings.Repeat("[", 20_000),
		"m.yaml:1: template error: its functions return more than the limit of 128 MiB of text": `{{ range 900000 }}{{ $a := printf "%999999d" 1 }}{{ end }}`,
		"m.yaml:6: aliases expand past the limit of 16 MiB":                                     strings.Join(bomb, "\n"),
		"m.yaml:1: the alias *a contains itself":                                                "a: &a [*a]",
		"m.yaml: template error: it makes more than the limit of 16 MiB of text":                "{{ range 100000 }}" + strings.Repeat("x", 1000) + "{{ end }}",
		"m.yaml:1: template error: it makes more than the limit of 16 MiB of text":              `{{ $a := "x" }}{{ range 99 }}{{ $a = print $a $a }}{{ end }}`,
		"m.yaml: template error: it takes more than the limit of 1000000 loop steps":            "{{ range 100000 }}{{ range 100000 }}{{ end }}{{ end }}",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, manifestFiles: [m.yaml]}]", "m.yaml": text})
			first, _, _ := strings.Cut(w.exits(2, bundleArgs()...).stderr, "\n")
			assert.Equal(t, "error: "+want, first)
		})
	}
	recipe := []string{"componentRefs:"}
	for i := range 1001 {
		recipe = append(recipe, fmt.Sprintf("- {name: c%d, namespace: a, source: 'https://charts.example.com', version: 1.0.0}", i))
	}
	w := newWorkspace(t, fixture.Files{"recipe.yaml": strings.Join(recipe, "\n")})
	assert.Contains(t, w.exits(2, bundleArgs("--argocd-ordered-upgrades")...).stderr, "the bundle has 1001 Applications, and the limit for ordered upgrades is 1000")
	assert.NoDirExists(t, w.path("bundle"))
	w.write(fixture.Files{"recipe.yaml": "componentRefs: [" + strings.Repeat("{name: a},", 10_001) + "]"})
	assert.Equal(t, "error: recipe.yaml:1: 10001 components are more than the limit of 10000\n  fix: split the recipe\n", w.exits(2, bundleArgs()...).stderr)
}
