//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
)

// diamond has two components that depend on nothing, and one that depends on both.
func diamond(t *testing.T, charts, namespace string, ofLeft values, colour string) string {
	t.Helper()
	painted := values{"settings": values{"colour": colour}}
	last := workload(charts, namespace, "last", painted)
	return writeRecipe(t, nil, workload(charts, namespace, "left", ofLeft), workload(charts, namespace, "right", painted), last.after("left", "right"))
}

func (c component) after(names ...string) component {
	c.DependsOn = names
	return c
}

// parallelWaves has deploy.sh finish the wave of a release that fails, and start no other.
func parallelWaves(t *testing.T, s scripts) {
	t.Helper()
	bundle := newHelmBundle(t, s.cluster, s.helm, diamond(t, s.charts, s.namespace, values{"failToRender": true}, "red"), "--parallel")
	assert.Equal(t, "error: these components failed: left", bundle.failToDeploy(t))
	assert.Equal(t, map[string]string{"right": "deployed"}, bundle.releases(t, s.namespace))
	assert.Equal(t, lab.Result{}, bundle.shell.Try(t, "shellcheck", "--severity=style", bundle.script("deploy.sh")))

	newHelmBundle(t, s.cluster, s.helm, diamond(t, s.charts, s.namespace, nil, "red"), "--parallel").deploy(t)
	assert.Equal(t, map[string]string{"left": "deployed", "right": "deployed", "last": "deployed"}, bundle.releases(t, s.namespace))
}

// TestParallelUpgrades has a commit reach the neighbour of a stuck Application, and not their dependant.
func TestParallelUpgrades(t *testing.T) {
	t.Parallel()
	if !lab.ArgoCDIsAtLeast("3.2.0") {
		t.Skip("ordered upgrades need Argo CD 3.2")
	}
	g, charts := newGitOps(t, startPatchedArgoCD(t), "diamond"), lab.ServeHelm(t, workloadChart(t)).URL
	commit := func(ofLeft values, colour string) {
		g.commit(t, diamond(t, charts, g.root, ofLeft, colour), "--parallel", orderedFlag)
	}
	colour := func(name string) any {
		return g.argo.ObjectsIn(t, g.root).Field(t, "ConfigMap diamond/"+name, "data", "colour")
	}
	commit(nil, "red")
	g.applyRoot(t)
	g.awaitSettled(t)

	commit(unschedulable(), "blue")
	head := g.repo.Head(t)
	g.argo.AwaitApplication(t, "right", "has settled", func(app lab.Application) bool { return app.IsSettled(head) })
	g.argo.AwaitApplication(t, "left", "is stuck", isStuck)
	g.letArgoCDAct(t)
	assert.Equal(t, []any{"blue", "red"}, []any{colour("right"), colour("last")})
	status := g.argo.Shell(t).Try(t, "aicr", "status", g.dir())
	assert.Equal(t, 1, status.ExitCode, status.Stderr)
	assert.Regexp(t, `(?m)^.*wave 0, left\b`, status.Stdout)

	commit(nil, "blue")
	g.awaitSettled(t)
	assert.Equal(t, "blue", colour("last"))
}

// TestFirstInstallTime logs how long a real stack takes from its root to all Healthy. It runs before the other tests, and alone.
func TestFirstInstallTime(t *testing.T) {
	if os.Getenv("AICR_E2E_FULL") == "" {
		t.Skip("make e2e-full runs this")
	}
	for _, mode := range []struct {
		name  string
		flags []string
	}{{"serial", nil}, {"parallel", []string{"--parallel"}}} {
		t.Run(mode.name, func(t *testing.T) {
			r := newReference(t, "h100-eks-ubuntu-training-kubeflow", func(string) bool { return true })
			g := newGitOps(t, startPatchedArgoCD(t), "nvidia-stack")
			noOperators, err := filepath.Abs("testdata/no-operators.yaml")
			require.NoError(t, err)
			g.argo.Configure(t, noOperators)
			g.commit(t, r.recipe, slices.Concat(r.flags, mode.flags)...)

			start := time.Now()
			g.applyRoot(t)
			children := g.awaitStack(t)
			t.Logf("first install, %s: %d Applications in %s", mode.name, len(children), time.Since(start).Round(time.Second))
			assert.Subset(t, children, r.enabled)
			g.assertRenderedObjectsLive(t, children)
		})
	}
}
