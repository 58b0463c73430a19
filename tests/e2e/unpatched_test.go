//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestWithoutThePatch(t *testing.T) {
	t.Parallel()
	argo := lab.StartArgoCD(t)
	for name, scenario := range map[string]func(*testing.T, *gitOps){"post-retries": postConvergesByRetrying, "by-hand": renderHandWritten} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, newGitOps(t, argo, name))
		})
	}
}

// postConvergesByRetrying is for an Argo CD that does not wait between waves.
func postConvergesByRetrying(t *testing.T, g *gitOps) {
	t.Helper()
	charts := lab.ServeHelm(t, operatorChart(t))
	commit := func(overrides values) {
		g.commit(t, writeRecipe(t, fixture.Files{"widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: first}\nspec: {size: large}\n"},
			component{Name: "operator", Namespace: "operator", Source: charts.URL, Version: "v1.0.0", Overrides: overrides, Manifests: []string{"widget.yaml"}}))
	}
	// The chart's CRD stays away until the -post has failed for the lack of it.
	commit(values{"failToRender": true})
	failedAt := g.repo.Head(t)
	g.applyRoot(t)
	g.argo.AwaitApplication(t, "operator-post", "retries", isRetrying)

	commit(nil)
	g.awaitSettled(t)
	post, _ := g.argo.Application(t, "operator-post")
	assert.True(t, post.Status.OperationState.SyncResult.Include(failedAt), "a retry applied it, not a sync of the new commit")
	assert.Equal(t, "large", g.argo.Objects(t).Field(t, "Widget operator/first", "spec", "size"))
	g.assertRenderMatches(t)
}
