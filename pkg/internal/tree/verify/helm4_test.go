package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

const (
	helmVersion = "{{ .Capabilities.HelmVersion.Version }}"
	ifHelm4     = `{{ if hasPrefix "v4" .Capabilities.HelmVersion.Version }}`
)

func mapWith(name, data string) string {
	return treetest.Object("v1", "ConfigMap", name, "data: { "+data+" }")
}

func TestWhatHelm4WillChange(t *testing.T) {
	t.Parallel()
	const differs, unstable, random = "warning helm-4-differs", "warning unstable-render", "x{{ randAlpha 20 | lower }} "
	kept := treetest.Object("v1", "ServiceAccount", "kept", "")
	for _, c := range []struct {
		template, helm string
		want           []string
		says           string
	}{
		{mapWith("a", "a: b") + "  \n\n", "", nil, ""},
		{mapWith("a", "a: "+helmVersion+", b: c"), "", []string{differs + " data.a"}, "will change data.a of ConfigMap shop/a"},
		{mapWith("a", "a: "+random), "", []string{unstable}, ""},
		{mapWith("a", random+": a"), "", []string{unstable}, ""},
		{mapWith(random, "a: b"), "", []string{unstable}, ""},
		{mapWith("a", "a: "+random+", b: "+helmVersion), "", []string{unstable, differs + " data.b"}, "will change data.b of"},
		{mapWith("a", `a: "`+random+`\n`+helmVersion+`"`), "", []string{unstable, differs + " data.a"}, "will change data.a of"},
		{mapWith("a", "a: x{{ .Values.a }}{{ .Values.b }}"), `values: "a: 1\n---\nb: 2", parameters: [{name: a, value: '3'}]`, []string{differs + " data.a"}, ""},
		{mapWith("a", "a: x{{ .Values.a }}"), `values: "a: 1\n---\na: 2", parameters: [{name: a, value: '3'}]`, nil, ""},
		{kept, `values: "{}\n---\n- 2"`, []string{differs}, "will fail to render it: the values in helm.values"},
		{mapWith("a", "a: x{{ len .Values.key }}"), `values: "--- {key: hunter}"`, []string{differs}, "a line that starts with ---"},
		{kept + ifHelm4 + `{{ fail "too new" }}{{ end }}`, "", []string{differs}, "too new"},
		{mapWith("a", "a: {{ mustToYaml .Release.Name }}"), "", []string{"error render-failed", differs}, "renders what Helm 3 fails on"},
		{`{{ fail "always" }}`, "", []string{"error render-failed"}, ""},
		{kept + ifHelm4 + "\n" + mapWith("a", "") + "{{ end }}", "", []string{differs}, "will also render ConfigMap shop/a"},
		{kept + ifHelm4 + "{{ else }}\n" + mapWith("a", "") + "{{ end }}", "", []string{differs}, "will no longer render ConfigMap shop/a"},
		{kept + mapWith("a, annotations: {helm.sh/hook: test}", "a: "+helmVersion), "", nil, ""},
		{treetest.Object("v1", "Secret", "a", "stringData: {key: {{ print `hun` `ter` }}"+helmVersion+" }"), "", []string{differs + " stringData.key"}, ""},
	} {
		tree := treetest.Chart("c", c.template).With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "c", Source: "helm: {" + c.helm + "}"}.YAML()}).Walk(t)
		assert.Equal(t, c.want, findings(t, tree), c.template)
		said := fmt.Sprint(verify.Run(t.Context(), tree, verify.Options{}).Findings)
		assert.Contains(t, said, c.says)
		assert.NotContains(t, said, "hunter")
		assert.Equal(t, strings.Contains(said, "helm-4-differs"), strings.Contains(said, "Helm 4"))
		for _, object := range tree.Units[0].Objects {
			assert.Equal(t, strings.Contains(c.template, random), object.Again != nil, c.template)
		}
	}
}

func TestWhoeverHasHelm4IsNotWarnedOfIt(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("c", mapWith("a", "a: "+helmVersion+", b: x{{ randAlpha 20 }}")).With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "c"}.YAML()})
	assert.Equal(t, []string{"warning unstable-render"}, findings(t, files.WalkWith(t, walk.Options{Render: render.Options{Twice: true, Helm: helmchart.Helm4}})))
}

func TestHelm4IsComparedAfterKustomize(t *testing.T) {
	t.Parallel()
	for patch, want := range map[string][]string{"other": {"warning helm-4-differs data.a"}, "a": nil} {
		assert.Equal(t, want, findings(t, treetest.Chart("k/charts/chart", mapWith("a", "a: "+helmVersion+", '0': x{{ randAlpha 20 }}")).With(treetest.Files{
			"root.yaml": treetest.App{Name: "a", Path: "k"}.YAML(), "k/charts/chart/values.yaml": "{}",
			"k/kustomization.yaml": "{helmCharts: [{name: chart}], patches: [{target: {kind: ConfigMap}, patch: '- {op: add, path: /data/" + patch + ", value: set}'}]}",
		}).Walk(t)), patch)
	}
}
