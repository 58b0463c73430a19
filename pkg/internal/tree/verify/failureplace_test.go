package verify_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

func TestABrokenApplicationSetIsReportedWhereItIsWritten(t *testing.T) {
	t.Parallel()
	objects := treetest.ConfigMap("before") + treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "set",
		"spec: {goTemplate: true, generators: [{list: {elements: [{name: a}]}}], template: {metadata: {name: '{{name}}'}, spec: {project: default}}}")
	for name, files := range map[string]treetest.Files{
		"deployed by an Application": {"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "apps/set.yaml": objects},
		"applied by hand":            {"apps/set.yaml": objects},
	} {
		found := verify.Run(t.Context(), files.Walk(t), verify.Options{}).Findings
		require.NotEmpty(t, found, name)
		assert.Equal(t, "render-failed apps/set.yaml:4: mend the ApplicationSet's generators or its template",
			fmt.Sprintf("%s %s:%d: %s", found[0].Rule, found[0].File, found[0].Line, found[0].Remedy), name)
	}
}

func TestAFailedBuildIsReportedInTheKustomizationThatFails(t *testing.T) {
	t.Parallel()
	files := withRoot("", treetest.Files{"m/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": "resources:\n- a.yaml\n- absent.yaml", "base/a.yaml": treetest.ConfigMap("a")})
	found := verify.Run(t.Context(), files.Walk(t), verify.Options{}).Findings
	require.Len(t, found, 1)
	assert.Equal(t, "base/kustomization.yaml:3: correct the path, or commit what is missing", fmt.Sprintf("%s:%d: %s", found[0].File, found[0].Line, found[0].Remedy))
}

func TestADocumentThatAChartRendersBadlyIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	found := verify.Run(t.Context(), withRoot("", treetest.Chart("m", "kind: ConfigMap\ndata:\n  a: b: c\n")).Walk(t), verify.Options{}).Findings
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "line 3 of a rendered document")
}

func TestAChartThatDoesNotLoadIsReportedInItsOwnFile(t *testing.T) {
	t.Parallel()
	for want, broken := range map[string]treetest.Files{
		"m/values.yaml:2": {"m/values.yaml": "a: b\nc: d: e\n"},
		"m/Chart.yaml:0":  {"m/Chart.yaml": "{apiVersion: v2, name: m, version: 1.0.0.}"},
	} {
		found := verify.Run(t.Context(), withRoot("", treetest.Chart("m", treetest.ConfigMap("a")).With(broken)).Walk(t), verify.Options{}).Findings
		require.Len(t, found, 1, want)
		assert.Equal(t, want, fmt.Sprintf("%s:%d", found[0].File, found[0].Line))
	}
}
