package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

const (
	twoElements = "list: {elements: [{name: a}, {name: b}]}"
	soundSet    = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  generators: [{` + twoElements + `}]
  template:
    metadata: {name: '{{name}}'}
    spec:
      project: default
      destination: {name: in-cluster, namespace: '{{name}}'}
      source: {repoURL: '` + treetest.Repo + `', path: leaf}
`
)

func TestAnApplicationSetIsHeldToItsCRD(t *testing.T) {
	t.Parallel()
	const unknown, invalid, list = "warning unknown-field spec.", "error invalid-object spec.", "list: {elements: [{name: a}]"
	nested := func(generator string) string {
		return "matrix: {generators: [{list: {elements: [{}]}}, {matrix: {generators: [{list: {elements: [{}]}}, {" + generator + "}]}}]}"
	}
	const git = "git: {repoURL: '" + treetest.Repo + "', directories: [{path: leaf}], values: {a: b}}"
	for _, c := range []struct{ old, new, want string }{
		{"spec:", "spec:\n  somethingOfALaterRelease: true", ""},
		{"spec:", "spec:\n  syncPolicy: {preserveResourceOnDeletion: true}", unknown + "syncPolicy.preserveResourceOnDeletion"},
		{"spec:", "spec:\n  syncPolicy: {applicationsSync: create-only}", ""},
		{"spec:", "spec:\n  syncPolicy: {applicationsSync: never}", invalid + "syncPolicy.applicationsSync"},
		{"spec:", "spec:\n  templatepatch: 'spec: {}'", unknown + "templatepatch"},
		{"spec:", "spec:\n  templatePatch: 'spec: {syncPolicy: {automatd: {}}}'", "warning unknown-field, warning unknown-field"},
		{"project: default", "project: ''", ""},
		{"project: default", "project: null", invalid + "template.spec.project"},
		{"path: leaf", "path: leaf, targetrevision: main", unknown + "template.spec.source.targetrevision"},
		{twoElements, "clusters: {selector: {matchLabel: {a: b}}}", unknown + "generators[0].clusters.selector.matchLabel"},
		{twoElements, list + ", selector: {}}", unknown + "generators[0].list.selector"},
		{twoElements, list + ", template: {metadata: {}, spec: {project: '', destination: {}}}}", ""},
		{twoElements, list + ", template: {spec: {project: a}}}", invalid + "generators[0].list.template.metadata, " + invalid + "generators[0].list.template.spec.destination"},
		{twoElements, "matrix: {generators: [{" + list + "}}, {" + git + "}]}", invalid + "generators[0].matrix.generators[1].git.revision"},
		{twoElements, strings.Replace(nested(git), "[{}]", "[{name: a}]", 1), ""},
		{twoElements, nested("list: {Elements: [{name: a}]}"), ""},
		{twoElements, nested(list + ", elementYaml: ''}"), unknown + "generators[0].matrix.generators[1].matrix.generators[1].list.elementYaml"},
	} {
		files := treetest.Files{"sets/set.yaml": strings.Replace(soundSet, c.old, c.new, 1), "leaf/map.yaml": treetest.ConfigMap("a")}
		assert.Equal(t, c.want, strings.Join(findings(t, files.Walk(t)), ", "), "as a root: %s", c.new)
		files["root.yaml"] = treetest.App{Name: "root", Path: "sets", Destination: "name: in-cluster, namespace: argocd"}.YAML()
		assert.Equal(t, c.want, strings.Join(findings(t, files.Walk(t)), ", "), "as a child: %s", c.new)
	}
}

func TestARootSetThatGeneratesNothingIsStillChecked(t *testing.T) {
	t.Parallel()
	files := treetest.Files{"set.yaml": strings.Replace(soundSet, twoElements, "list: {element: [{name: a}]}", 1), "app.yaml": treetest.App{Name: "a", Path: "leaf"}.YAML(), "leaf/map.yaml": treetest.ConfigMap("a")}
	found := verify.Run(t.Context(), files.Walk(t), verify.Options{}).Findings
	require.Len(t, found, 1)
	assert.Equal(t, []string{"set.yaml", `did you mean "elements"?`}, []string{found[0].File, found[0].Remedy})
	assert.Equal(t, 5, found[0].Line)
}

func TestAPatchOfASetNeedNotBeWhole(t *testing.T) {
	t.Parallel()
	assert.Empty(t, findings(t, treetest.Files{
		"sets/kustomization.yaml": "{resources: [set.yaml], patches: [{path: patch.yaml}]}", "sets/set.yaml": soundSet, "leaf/map.yaml": treetest.ConfigMap("a"),
		"sets/patch.yaml": treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {generators: [{"+twoElements+"}], template: {spec: {project: other}}}"),
	}.Walk(t)))
}

func TestAnApplicationsFieldIsMisspeltOrMisplaced(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string][]string{
		"syncPolicy: {prune: true}":                          {"warning unknown-field"},
		"syncPolicy: {retry: {backoff: {maxduration: 1m}}}":  {"warning unknown-field"},
		"ignoreDifferences: [{kind: A, jsonPointer: [/a]}]":  {"warning unknown-field"},
		"syncPolicy: {somethingOfALaterRelease: {prun: no}}": nil,
	} {
		assert.Equal(t, want, findings(t, treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Spec: spec}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}.Walk(t)), spec)
	}
}

func TestARegistrysTagSpellsAVersionsPlusAsAnUnderscore(t *testing.T) {
	t.Parallel()
	for tag, floats := range map[string]bool{"3.0.0_7": false, "3.0.0": false, "latest": true, "main_7": true, "3.x": true} {
		app := strings.Replace(treetest.App{Name: "a", Path: ".", Source: "targetRevision: " + tag}.YAML(), treetest.Repo, "oci://registry.example.com/a", 1)
		found := findings(t, treetest.Files{"root.yaml": app}.Walk(t))
		assert.Equal(t, floats, strings.Contains(strings.Join(found, " "), "floating-version"), tag)
	}
}
