//go:build e2e

package e2e

import (
	"net/http"
	"sync/atomic"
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

// postConvergesByRetrying withholds a chart, and so its CRD, until the -post has failed for
// the lack of it. No commit follows, so nothing but a retry can apply the resource.
func postConvergesByRetrying(t *testing.T, g *gitOps) {
	t.Helper()
	served, withheld := &fixture.Repository{}, &atomic.Bool{}
	served.Add(operatorChart(t))
	charts := lab.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if withheld.Load() {
			http.NotFound(w, request)
			return
		}
		served.ServeHTTP(w, request)
	}))
	g.commit(t, writeRecipe(t, fixture.Files{"widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: first}\nspec: {size: large}\n"},
		component{Name: "operator", Namespace: "operator", Source: charts.URL, Version: "v1.0.0", Manifests: []string{"widget.yaml"}}))
	withheld.Store(true)
	g.applyRoot(t)
	g.argo.AwaitApplication(t, "operator-post", "retries", isRetrying)

	withheld.Store(false)
	g.argo.Refresh(t, "operator")
	g.awaitSettled(t)
	assert.Equal(t, "large", g.argo.ObjectsIn(t, "operator").Field(t, "Widget operator/first", "spec", "size"))
	g.assertRenderMatches(t)
}
