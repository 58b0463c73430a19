//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// layout is one way to write the same two components to Git.
type layout int

const (
	aicrLayout layout = iota
	upstreamLayout
	vendoredLayout
	// insertedLayout has a third component between the two, and so renumbers the second.
	insertedLayout
)

// upgrade is a bundle of two waves, first and kept. The workloads of kept are watched.
type upgrade struct {
	*gitOps
	charts, first, kept string
}

func keptValues() values { return values{"deployments": []string{"mine"}} }

func (u upgrade) commitAs(t *testing.T, l layout, ofFirst values) {
	t.Helper()
	components := []component{workload(u.charts, u.first, u.first, ofFirst)}
	if l == insertedLayout {
		components = append(components, workload(u.charts, u.root, u.root+"-inserted", nil))
	}
	components = append(components, workload(u.charts, u.kept, u.kept, keptValues()))
	switch l {
	case aicrLayout:
		u.push(t, u.aicrBundle(t, components))
	case vendoredLayout:
		u.commit(t, writeRecipe(t, nil, components...), "--vendor-charts")
	case upstreamLayout, insertedLayout:
		u.commit(t, writeRecipe(t, nil, components...), "--vendor-charts=false")
	}
}

// aicrBundle is what AICR v0.11.1 writes, once its user has filled in the repository's URL.
func (u upgrade) aicrBundle(t *testing.T, components []component) fixture.Files {
	t.Helper()
	files := fixture.Files{}
	for wave, c := range components {
		templates := testdata(t, "aicr-layout", "${ROOT}", u.root, "${REPO}", u.repo.URL, "${HELM}", c.Source, "${NAME}", c.Name, "${WAVE}", fmt.Sprint(wave))
		files["app-of-apps.yaml"] = templates["app-of-apps.yaml"]
		files[c.Name+"/application.yaml"] = templates["application.yaml"]
		files[c.Name+"/values.yaml"] = toYAML(t, c.Overrides)
	}
	var checksums strings.Builder
	for name, text := range files {
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256([]byte(text)), name)
	}
	files["checksums.txt"] = checksums.String()
	return files
}

func (u upgrade) keptUIDs(t *testing.T) map[string]types.UID {
	t.Helper()
	return u.argo.ObjectsIn(t, u.kept).UIDs()
}

func TestUpgradesRecreateNoWorkload(t *testing.T) {
	t.Parallel()
	argo := startPatchedArgoCD(t)
	for name, change := range map[string]struct {
		from, to   layout
		keptFolder string
	}{
		"from-aicr":     {aicrLayout, upstreamLayout, "002"},
		"insert":        {upstreamLayout, insertedLayout, "003"},
		"vendoring-on":  {upstreamLayout, vendoredLayout, "002"},
		"vendoring-off": {vendoredLayout, upstreamLayout, "002"},
	} {
		for name, stuck := range map[string]bool{name: false, name + "-while-stuck": true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				u := upgrade{gitOps: newGitOps(t, argo, name), charts: lab.ServeHelm(t, workloadChart(t)).URL, first: name + "-first", kept: name + "-kept"}
				u.folder = "." // AICR knows no other.
				u.commitAs(t, change.from, values{})
				u.applyRoot(t)
				u.awaitSettled(t)
				before := u.keptUIDs(t)
				require.Len(t, before, 4, "a ConfigMap, a Deployment, its ReplicaSet and its Pod")

				if stuck {
					u.changeWhileStuck(t, change.from, change.to)
					assert.Equal(t, before, u.keptUIDs(t), "while the first wave is stuck")
				}
				u.commitAs(t, change.to, values{})
				u.applyRoot(t)
				u.awaitSettled(t)
				assert.Equal(t, before, u.keptUIDs(t))
				assert.FileExists(t, filepath.Join(u.dir(), change.keptFolder+"-"+u.kept, "application.yaml"))
				u.assertRenderMatches(t)
			})
		}
	}
	t.Run("manifests", func(t *testing.T) {
		t.Parallel()
		changeAndRemoveManifests(t, newGitOps(t, argo, "manifests"))
	})
}

// changeWhileStuck has kept read the new layout with its old spec, because the root cannot reach its wave.
func (u upgrade) changeWhileStuck(t *testing.T, from, to layout) {
	t.Helper()
	old, _ := u.argo.Application(t, u.kept)
	u.commitAs(t, from, unschedulable())
	u.argo.AwaitApplication(t, u.first, "is stuck", isStuck)

	u.commitAs(t, to, unschedulable())
	head := u.repo.Head(t)
	u.argo.AwaitApplication(t, u.root, "syncs the change", func(app lab.Application) bool {
		return app.IsSyncing() && app.Status.OperationState.SyncResult.Include(head)
	})
	u.letArgoCDAct(t)
	now, _ := u.argo.Application(t, u.kept)
	require.Equal(t, old.Spec, now.Spec, "the root went past the stuck wave")
	require.True(t, now.HasRead(head) || failsToRender(now), "%s has not read the change", u.kept)
}

func changeAndRemoveManifests(t *testing.T, g *gitOps) {
	t.Helper()
	charts := lab.ServeHelm(t, workloadChart(t))
	deploy := func(manifests ...string) lab.Objects {
		mixed := workload(charts.URL, "manifests", "mixed", nil)
		mixed.Manifests = []string{"manifests.yaml"}
		g.commit(t, writeRecipe(t, fixture.Files{"manifests.yaml": strings.Join(manifests, "---\n")}, mixed))
		g.applyRoot(t)
		g.awaitSettled(t)
		return g.argo.ObjectsIn(t, "manifests")
	}
	before := deploy(configMap("changed", "old"), configMap("removed", "old"))
	after := deploy(configMap("changed", "new"))
	assert.Equal(t, "new", after.Field(t, "ConfigMap manifests/changed", "data", "key"))
	want := before.UIDs()
	require.Contains(t, want, "ConfigMap manifests/removed")
	delete(want, "ConfigMap manifests/removed")
	assert.Equal(t, want, after.UIDs())
	g.assertRenderMatches(t)
}
