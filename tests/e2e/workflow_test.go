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
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)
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
		shell.Run(t, "aicr", "bundle", "--site=site.yaml", "--output=gitops")
		fixture.Commit(t, shell.Dir, nil)
	}
	for _, step := range workflow.Jobs["review"].Steps {
		if !strings.HasPrefix(step.Run, "go install") {
			shell.Run(t, "bash", "-e", "-c", step.Run)
		}
	}
	shown, err := os.ReadFile(summary)
	require.NoError(t, err)
	assert.Equal(t, shell.Run(t, "aicr", "diff", "gitops", "--base=HEAD^", "--format=markdown", "--fail-on=any"), string(shown))
	assert.Contains(t, string(shown), "580.10 -> 580.20")
}
