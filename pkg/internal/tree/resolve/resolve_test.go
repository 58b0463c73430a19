package resolve_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// deployed returns what one source of an Application called a renders.
func deployed(t *testing.T, files treetest.Files, path, source string) string {
	t.Helper()
	return treetest.Deployed(files.With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: path, Source: source}.YAML()}).Walk(t))[0]
}

func TestValuesLieOverEachOtherInHelmsOrder(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("c", treetest.ConfigMap("'{{ .Values.name }}'")).With(treetest.Files{"c/values.yaml": "name: default", "c/one.yaml": "name: one", "two.yaml": "name: two", "c/text": "file"})
	for helm, want := range map[string]string{
		"":                                  "default",
		"valueFiles: [one.yaml, /two.yaml]": "two",
		"valueFiles: [/two.yaml, 'o*.yaml', gone.yaml], ignoreMissingValueFiles: true":                            "one",
		"valueFiles: [one.yaml], values: 'name: inline'":                                                          "inline",
		"values: 'name: inline', valuesObject: {name: 1000000}":                                                   "1e+06",
		"valuesObject: {name: object}, parameters: [{name: name, value: '1000000'}]":                              "1000000",
		"parameters: [{name: name, value: $ARGOCD_APP_NAMESPACE, forceString: true}, {name: name, value: plain}]": "shop",
		"fileParameters: [{name: name, path: text}], parameters: [{name: name, value: plain}]":                    "file",
		"valuesObject: {name: !!binary aGk=}":                                                                     "hi",
		"valuefiles: [one.yaml]":                                                                                  "default",
		"valueFiles: [../../x.yaml]":                                                                              "fails to render: bad path: ../../x.yaml leaves the repository",
	} {
		assert.Equal(t, "a: "+want, deployed(t, files, "c", "helm: {"+helm+"}"), helm)
	}
}

func TestTheToolFollowsTheSourceAndElseTheFolder(t *testing.T) {
	t.Parallel()
	files := treetest.Files{"k/kustomization.yaml": "{resources: [a.yaml], namePrefix: k-}", "k/a.yaml": treetest.ConfigMap("a"), "d/a.yaml": treetest.ConfigMap("a"), "d/sub/b.yaml": treetest.ConfigMap("b"),
		"d/c.yaml.sealed": treetest.ConfigMap("c"), "d/README": "# Notes\n\nAny text: at all: here.", "d/logo.png": "\x89PNG\x00\xff"}
	for _, c := range [][3]string{
		{"k", "", "k-a"}, {"k", "kustomize: {namePrefix: own-}", "own-a"}, {"k", "directory: {include: a.yaml}", "a"}, {"k", "directory: {recurse: false}", "k-a"},
		{"d", "", "a"}, {"d", "directory: {recurse: true}", "a b"}, {"d", "directory: {recurse: true, exclude: 'a.*'}", "b"},
		{"d", "directory: {include: '*.sealed', exclude: a.yaml, disableExtensionFilter: true}", "c"},
		{"d", "directory: {disableExtensionFilter: true}", "a c"}, {"d", "directory: {include: '*'}", "a"},
		{"d", "plugin: {}", "not checked: what a config management plugin renders"},
	} {
		assert.Equal(t, "a: "+c[2], deployed(t, files, c[0], c[1]), c)
	}
}

func TestAnOverrideFileChangesHowASourceRendersButNotWhereItIs(t *testing.T) {
	t.Parallel()
	files := treetest.Files{"k/kustomization.yaml": "resources: [a.yaml]", "k/a.yaml": treetest.ConfigMap("a"), "k/.argocd-source-a.yaml": "{path: other, kustomize: {namePrefix: file-}}"}
	assert.Equal(t, "a: file-a-own", deployed(t, files, "k", "kustomize: {namePrefix: own-, nameSuffix: -own}"))
}

func TestTheTreesSettingsDecideWhetherKustomizeMayRunHelm(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("k/charts/chart", treetest.ConfigMap("inflated")).With(treetest.Files{"k/charts/chart/values.yaml": "", "k/kustomization.yaml": "helmCharts: [{name: chart}]"})
	settings := func(options string) treetest.Files {
		return files.With(treetest.Files{"cm.yaml": treetest.Object("v1", "ConfigMap", "argocd-cm", "data: {kustomize.buildOptions: '"+options+"'}")})
	}
	assert.Equal(t, "a: inflated", deployed(t, files, "k", ""))
	assert.Equal(t, "a: inflated", deployed(t, settings("--enable-helm"), "k", ""))
	assert.Contains(t, deployed(t, settings(""), "k", ""), "argocd-cm does not enable")
}

func TestASourcesHelmVersionMustBeOneThatArgoCDTakes(t *testing.T) {
	t.Parallel()
	for helm, taken := range map[helmchart.Helm][]string{helmchart.Helm3: {"", "v3"}, helmchart.Helm4: {"", "v3", "v4"}} {
		for _, version := range []string{"", "v2", "v3", "v4", "3"} {
			root := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "c", Source: "helm: {version: '" + version + "'}"}.YAML()}
			got := treetest.Deployed(treetest.Chart("c", treetest.ConfigMap("map")).With(root).WalkWith(t, walk.Options{Render: render.Options{Helm: helm}}))[0]
			if slices.Contains(taken, version) {
				assert.Equal(t, "a: map", got)
			} else {
				assert.Contains(t, got, `fails to render: helm.version is "`+version+`", which Argo CD refuses`)
			}
		}
	}
}
