//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// reference is one of AICR's recipes, with the flags that take its charts from loopback servers.
type reference struct {
	recipe  string
	flags   []string
	enabled []string
}

// newReference leaves out the components that are not wanted, and those whose chart the reference data lacks.
func newReference(t *testing.T, name string, wanted func(component string) bool) reference {
	t.Helper()
	r := reference{recipe: fixture.Shared(t, "aicr", "recipes", name+".yaml"), flags: []string{"--data=" + fixture.Shared(t, "aicr", "data")}}
	text, err := os.ReadFile(r.recipe)
	require.NoError(t, err)
	var recipe struct{ ComponentRefs []component }
	require.NoError(t, yaml.Unmarshal(text, &recipe))

	charts := fixture.SharedCharts(t)
	helm, oci := lab.ServeHelm(t, charts...), lab.ServeOCI(t, charts...)
	for _, c := range recipe.ComponentRefs {
		available := c.Source == "" || slices.ContainsFunc(charts, func(chart fixture.Chart) bool { return chart.Name == c.Chart })
		if !available || !wanted(c.Name) {
			r.flags = append(r.flags, "--set="+c.Name+":enabled=false")
			continue
		}
		r.enabled = append(r.enabled, c.Name)
		if strings.HasPrefix(c.Source, "oci://") {
			r.flags = append(r.flags, "--chart-mirror="+c.Source+"="+oci.URL)
		} else if c.Source != "" {
			r.flags = append(r.flags, "--chart-mirror="+c.Source+"="+helm.URL)
		}
	}
	return r
}

// TestReferenceStacks runs before the other tests, since it keeps two cores busy by itself.
func TestReferenceStacks(t *testing.T) {
	if os.Getenv("AICR_E2E_FULL") == "" {
		t.Skip("make e2e-full runs this")
	}
	for name, flags := range map[string][]string{
		"h100-eks-ubuntu-training-kubeflow": {orderedFlag},
		"h100-eks-ubuntu-inference":         {"--vendor-charts"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReference(t, name, func(string) bool { return true })
			g := newGitOps(t, startPatchedArgoCD(t), "nvidia-stack")
			noOperators, err := filepath.Abs("testdata/no-operators.yaml")
			require.NoError(t, err)
			g.argo.Configure(t, noOperators)
			g.commit(t, r.recipe, slices.Concat(r.flags, flags)...)
			g.applyRoot(t)

			children := g.awaitStack(t)
			assert.Subset(t, children, r.enabled)
			assert.Equal(t, g.inWaveOrder(t), g.inCreationOrder(t))
			g.assertRenderedObjectsLive(t, children)
			g.assertRenderMatches(t)
			if slices.Contains(flags, orderedFlag) {
				g.assertUpgradesInOrder(t, r.recipe, slices.Concat(r.flags, flags, []string{"--system-node-selector=pool=system"}))
			}
		})
	}
}

// awaitStack waits until each child is Healthy at the last commit, Synced or not, and returns their names.
func (g *gitOps) awaitStack(t *testing.T) []string {
	t.Helper()
	head := g.repo.Head(t)
	children := g.argo.AwaitApplication(t, g.root, "lists its children", func(app lab.Application) bool { return app.HasRead(head) }).Children()
	for _, name := range g.inWaveOrder(t) {
		g.argo.AwaitApplication(t, name, "has been synced and is Healthy", func(app lab.Application) bool {
			if isDegraded(app) {
				g.argo.Refresh(t, name) // A new CRD can count as Degraded until then.
			}
			return app.HasRead(head) && app.Status.OperationState.Phase == "Succeeded" && app.Status.Health.Status == "Healthy"
		})
	}
	g.awaitSettled(t, children...)
	return children
}

// assertUpgradesInOrder commits a change to most waves, of which each must sync only after the one before has.
func (g *gitOps) assertUpgradesInOrder(t *testing.T, recipe string, flags []string) {
	t.Helper()
	workloads := func() lab.Objects {
		return g.argo.Objects(t).OfKind("Deployment", "DaemonSet", "StatefulSet", "CustomResourceDefinition")
	}
	before := workloads().UIDs()
	g.commit(t, recipe, flags...)
	g.awaitStack(t)
	var started []int64
	for _, name := range g.inWaveOrder(t) {
		history := g.argo.Kubectl(t, "-n", "argocd", "get", "application", name, "-o", `jsonpath={.status.history[-1].revision}{.status.history[-1].revisions}/{.status.history[-1].deployStartedAt}`)
		if revisions, at, _ := strings.Cut(history, "/"); strings.Contains(revisions, g.repo.Head(t)) {
			when, err := time.Parse(time.RFC3339, at)
			require.NoError(t, err)
			started = append(started, when.Unix())
		}
	}
	assert.GreaterOrEqual(t, len(started), 5, "waves that the commit changes")
	assert.IsIncreasing(t, started)
	assert.Equal(t, before, workloads().UIDs())
}

// inWaveOrder returns the names of the bundle's folders without their numbers.
func (g *gitOps) inWaveOrder(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(g.dir(), "*", "application.yaml"))
	require.NoError(t, err)
	var names []string
	for _, file := range files {
		_, name, _ := strings.Cut(filepath.Base(filepath.Dir(file)), "-")
		names = append(names, name)
	}
	return names
}

// assertRenderedObjectsLive looks for each object but the hooks, which come and go.
func (g *gitOps) assertRenderedObjectsLive(t *testing.T, applications []string) {
	t.Helper()
	live := map[[2]string]bool{}
	for _, object := range g.argo.Objects(t) {
		live[[2]string{object.GetKind(), object.GetName()}] = true
	}
	for _, name := range applications {
		for key, object := range g.argo.Manifests(t, name) {
			if object.GetAnnotations()["helm.sh/hook"] == "" {
				assert.True(t, live[[2]string{object.GetKind(), object.GetName()}], "%s of %s is missing", key, name)
			}
		}
	}
}
