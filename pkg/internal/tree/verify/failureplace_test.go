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
