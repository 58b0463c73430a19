//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func documentedWorkflow(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(fixture.Root(), "docs", "user", "reviewing.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	return string(block[1])
}

func TestDocumentedWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	assert.Equal(t, lab.Result{}, lab.NewShell(t).Reading(documentedWorkflow(t)).Try(t, "actionlint", "-"))
}

// The steps that need GitHub itself are left out: those that fetch, and the comment.
func TestDocumentedWorkflowReviewsAChange(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal([]byte(documentedWorkflow(t)), &workflow))
	summary := filepath.Join(t.TempDir(), "summary.md")
	shell := lab.NewShell(t).With("RUNNER_TEMP="+t.TempDir(), "GITHUB_STEP_SUMMARY="+summary, "FROM_FORK=true")
	site := fixture.Read(t, exampleSite())
	for _, version := range []string{"580.10", "580.20"} {
		merged(site, fixture.Files{"site.yaml": strings.ReplaceAll(site["site.yaml"], "580.10", version)}).Write(t, shell.Dir)
		shell.Run(t, "aicr", "bundle", "--site=site.yaml", "--output=gitops", "--save-config")
		fixture.Commit(t, shell.Dir, nil)
	}
	steps := workflow.Jobs["review"].Steps
	gate, show := steps[len(steps)-2].Run, steps[len(steps)-1].Run
	shown := func(code int) string {
		assert.Equal(t, code, shell.Try(t, "bash", "-e", "-c", gate).ExitCode)
		require.NoError(t, os.WriteFile(summary, nil, 0o600))
		shell.Run(t, "bash", "-e", "-c", show)
		text, err := os.ReadFile(summary)
		require.NoError(t, err)
		return string(text)
	}
	assert.Regexp(t, `(?s)\A## Check passed\n.*580.10 -> 580.20`, shown(0))
	site.Write(t, shell.Dir)
	assert.Contains(t, shown(1), "## Check failed: the bundle is out of date")
	fixture.Files{"aicr.yaml": "spec: ["}.Write(t, shell.Dir)
	assert.Contains(t, shown(2), "## Check did not finish")
}
