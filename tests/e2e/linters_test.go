//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestScriptsPassShellCheck(t *testing.T) {
	t.Parallel()
	shell := lab.NewShell(t)
	shell.Run(t, "aicr", "bundle", "--recipe="+newStack(t, false).recipe)
	assert.Equal(t, lab.Result{}, shell.Try(t, "shellcheck", "--severity=style", "deploy.sh", "undeploy.sh"))
}

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	assert.Equal(t, lab.Result{}, lab.NewShell(t).Try(t, "actionlint", filepath.Join(fixture.Root(), ".github", "workflows", "qualify.yaml")))
}

func TestTerraformOutputIsFormatted(t *testing.T) {
	t.Parallel()
	for name, input := range map[string][]string{
		"bundle": {"--recipe=" + newStack(t, false).recipe, "--argocd-cascade-delete", "--argocd-revision-history-limit=3"},
		"site":   {"--site=" + filepath.Join(exampleSite(), "site.yaml")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell := lab.NewShell(t)
			shell.Run(t, "aicr", slices.Concat([]string{"bundle", "--deployer=argocd-terraform", "--repo=https://git.example.com/gitops.git"}, input)...)
			// The files are named, since tofu passes a folder that has none.
			var files []string
			for name := range fixture.Read(t, shell.Dir) {
				if filepath.Ext(name) == ".tf" {
					files = append(files, name)
				}
			}
			require.NotEmpty(t, files)
			assert.Equal(t, lab.Result{}, shell.Try(t, "tofu", append([]string{"fmt", "-check", "-diff"}, files...)...))
		})
	}
}
