package resolve_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

// whatComesOf words the objects of an Application for the folder m, and the start of what failed or may change them.
func whatComesOf(t *testing.T, files treetest.Files) string {
	t.Helper()
	unit := treetest.Unit(t, files.With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML()}).Walk(t), "a")
	assert.NotEmpty(t, unit.NotChecked)
	var words []string
	for _, object := range unit.Objects {
		words = append(words, object.Name+object.Annotations["patched"])
	}
	if len(unit.Errors) > 0 {
		words = append(words, "fails")
	} else if len(unit.Objects) > 0 && unit.Objects[0].MayChange {
		words = append(words, "may change")
	}
	return strings.Join(words, " ")
}

func TestAKustomizationIsBuiltWithoutWhatIsOutOfReach(t *testing.T) {
	t.Parallel()
	const remote = "'https://git.example.com/other.git//base?ref=v1'"
	patch := func(name string) string { return treetest.ConfigMap(name + ", annotations: {patched: '!'}") }
	files := treetest.Files{
		"m/own.yaml": treetest.ConfigMap("own"), "m/patches.yaml": patch("own") + patch("theirs"), "m/values.yaml": "a: [",
		"m/plugin.yaml":           treetest.Object("example.com/v1", "Decrypt", "d", ""),
		"base/kustomization.yaml": "resources: [" + remote + "]", "part/kustomization.yaml": "{kind: Component, patches: [{path: patch.yaml}]}", "part/patch.yaml": patch("theirs"),
	}
	const chart = "helmCharts: [{name: c, repo: 'https://charts.example.com', version: 1.0.0"
	for more, want := range map[string]string{
		"bases: [" + remote + "]":                                            "own",
		"bases: ['https://files.example.com/crds.yaml']":                     "own",
		"bases: [../base], patches: [{path: patches.yaml}]":                  "own!",
		"bases: [../base], patchesStrategicMerge: [patches.yaml]":            "own!",
		"bases: [../base], components: [../part]":                            "own",
		"bases: [../base], replicas: [{name: theirs, count: 2}]":             "own",
		"bases: [../base], configMapGenerator: [{name: x, behavior: merge}]": "own",
		chart + "}]":                "own",
		"generators: [plugin.yaml]": "own",
		"configMapGenerator: [{name: x, files: ['https://files.example.com/a.sql'], options: {disableNameSuffixHash: true}}]": "own x",

		"transformers: [plugin.yaml]":  "own may change",
		"components: [" + remote + "]": "own may change",
		"bases: [../base], replacements: [{source: {name: theirs}, targets: [{select: {name: own}, fieldPaths: [metadata.name]}]}]": "own may change",

		"bases: [../base, absent.yaml]":                    "fails",
		"bases: [../base], patches: [{path: absent.yaml}]": "fails",
		"bases: [../base, own.yaml]":                       "fails",
		"generators: [plugin.yaml], bases: [absent]":       "fails",
	} {
		assert.Equal(t, want, whatComesOf(t, files.With(treetest.Files{"m/kustomization.yaml": "{resources: [own.yaml], " + more + "}"})), more)
	}
	for _, file := range []string{"absent.yaml", "values.yaml"} {
		assert.Equal(t, "fails", whatComesOf(t, files.With(treetest.Files{"m/kustomization.yaml": chart + ", valuesFile: " + file + "}]"})), file)
	}
}

func TestOnlyTheAmendmentOfAMissingObjectIsLeftOut(t *testing.T) {
	t.Parallel()
	unit := treetest.Unit(t, treetest.Files{
		"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/own.yaml": treetest.ConfigMap("own"),
		"m/kustomization.yaml": "{resources: [own.yaml, 'https://files.example.com/all.yaml'], " +
			"configMapGenerator: [{name: theirs, behavior: merge}, {name: own, behavior: merge, literals: [a=b]}, {name: more, behavior: merge}]}",
	}.Walk(t), "a")
	if assert.Len(t, unit.Objects, 1) {
		assert.Equal(t, "b", unit.Objects[0].Whole().Fields().Text("data.a"))
	}
}

func TestAChartIsRenderedWithoutADependencyThatIsOutOfReach(t *testing.T) {
	t.Parallel()
	const metadata = "{apiVersion: v2, name: m, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.example.com'}]}"
	own := treetest.ConfigMap("own")
	for template, want := range map[string]string{
		own:                               "own",
		own + "# {{ (.Values.db).port }}": "own may change",
		own + "# {{ .Values.db.port }}":   "",
		own + "# {{ $v := .Values }}{{ $v.db.port }}": "",
		own + `# {{ include "db.labels" . }}`:         "",
		own + "# {{ .Values.own.port }}":              "fails",
		own + "# {{ if .Values.db }}":                 "fails",
	} {
		assert.Equal(t, want, whatComesOf(t, treetest.Files{"m/Chart.yaml": metadata, "m/templates/all.yaml": template}), template)
	}
}
