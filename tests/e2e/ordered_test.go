//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const orderedFlag = "--argocd-ordered-upgrades"

// rollout is a bundle with ordered upgrades. Its root and its namespace share a name, which starts those of its components.
type rollout struct {
	*gitOps
	charts string
}

func (r rollout) name(component string) string { return r.root + "-" + component }

// painted is a workload whose ConfigMap has a colour.
func (r rollout) painted(name, colour string, more values) component {
	overrides := values{"settings": values{"colour": colour}}
	maps.Copy(overrides, more)
	return workload(r.charts, r.root, r.name(name), overrides)
}

func (r rollout) commitOrdered(t *testing.T, components []component, flags ...string) {
	t.Helper()
	r.commit(t, writeRecipe(t, nil, components...), append(flags, orderedFlag)...)
}

// paint commits the waves a, b and c in one colour, with further values for a.
func (r rollout) paint(t *testing.T, colour string, ofFirst values, flags ...string) {
	t.Helper()
	r.commitOrdered(t, []component{r.painted("a", colour, ofFirst), r.painted("b", colour, nil), r.painted("c", colour, nil)}, flags...)
}

func (r rollout) install(t *testing.T, flags ...string) {
	t.Helper()
	r.paint(t, "red", nil, flags...)
	r.applyRoot(t)
	r.awaitSettled(t)
}

// colours returns the live colour of each component, or "" where its ConfigMap is missing.
func (r rollout) colours(t *testing.T, components ...string) []string {
	t.Helper()
	colours := make([]string, len(components))
	for i, component := range components {
		colours[i] = r.argo.Kubectl(t, "-n", r.root, "get", "configmap", r.name(component), "--ignore-not-found", "-o", "jsonpath={.data.colour}")
	}
	return colours
}

func (r rollout) awaitColour(t *testing.T, component, colour string) {
	t.Helper()
	lab.Await(t, r.name(component)+" is "+colour, func() error {
		if live := r.colours(t, component)[0]; live != colour {
			return fmt.Errorf("it is %q", live)
		}
		return nil
	})
}

func (r rollout) awaitRootRetries(t *testing.T) {
	t.Helper()
	r.argo.AwaitApplication(t, r.root, "has given up an attempt", func(app lab.Application) bool { return app.IsSyncing() && isRetrying(app) })
}

func (r rollout) workloadUIDs(t *testing.T, components ...string) map[string]types.UID {
	t.Helper()
	uids := map[string]types.UID{}
	for key, uid := range r.argo.ObjectsIn(t, r.root).OfKind("Deployment", "Pod").UIDs() {
		if slices.ContainsFunc(components, func(component string) bool { return strings.Contains(key, "/"+r.name(component)+"-") }) {
			uids[key] = uid
		}
	}
	require.Len(t, uids, 2*len(components), "a Deployment and a Pod each")
	return uids
}

func TestOrderedUpgrades(t *testing.T) {
	t.Parallel()
	if !lab.ArgoCDIsAtLeast("3.2") {
		t.Skip("this needs Argo CD 3.2")
	}
	argo := startPatchedArgoCD(t)
	renamed := testdata(t, "charts/workload", ".Values.deployments", ".Values.workloads", "deployments:", "workloads:")
	delete(renamed, "Chart.yaml")
	charts := lab.ServeHelm(t, workloadChart(t), fixture.NewChart(t, "workload", "2.0.0", renamed))
	for name, scenario := range map[string]func(*testing.T, rollout){
		"stuck": stuckWaveIsMended, "slow": slowWaveGetsThrough, "reverted": faultsAreReverted, "reshaped": bundleIsReshaped,
		"elsewhere": commitElsewhere, "fleet": stuckClusterHoldsNoOther, "endless": endlessSyncIsNamed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, rollout{gitOps: newGitOps(t, argo, name), charts: charts.URL})
		})
	}
}

// stuckWaveIsMended also has c go to a chart that renames the value which names its Deployment.
func stuckWaveIsMended(t *testing.T, r rollout) {
	t.Helper()
	commit := func(colour string, ofFirst values, version, key string) {
		last := r.painted("c", colour, values{key: []string{"mine"}})
		last.Version = version
		r.commitOrdered(t, []component{r.painted("a", colour, ofFirst), r.painted("b", colour, nil), last})
	}
	commit("red", nil, "1.0.0", "deployments")
	r.applyRoot(t)
	r.awaitSettled(t)
	before := r.workloadUIDs(t, "b", "c")

	commit("green", unschedulable(), "2.0.0", "workloads")
	r.awaitColour(t, "a", "green")
	r.argo.Kubectl(t, "-n", r.root, "delete", "configmap", r.name("b"))
	r.awaitColour(t, "b", "red")
	r.awaitRootRetries(t)
	r.letArgoCDAct(t)
	require.Equal(t, []string{"green", "red", "red"}, r.colours(t, "a", "b", "c"))

	commit("blue", nil, "2.0.0", "workloads")
	r.awaitSettled(t)
	assert.Equal(t, []string{"blue", "blue", "blue"}, r.colours(t, "a", "b", "c"))
	assert.Equal(t, before, r.workloadUIDs(t, "b", "c"))
	var changes []int // all resource versions come from etcd's one counter
	live := r.argo.ObjectsIn(t, r.root)
	for _, component := range []string{"a", "b", "c"} {
		version, err := strconv.Atoi(live["ConfigMap "+r.root+"/"+r.name(component)].GetResourceVersion())
		require.NoError(t, err)
		changes = append(changes, version)
	}
	assert.IsIncreasing(t, changes)
	r.assertRenderMatches(t)
}

// slowWaveGetsThrough has a hook wait for a node, for longer than the root's attempt, and then be done without a commit.
func slowWaveGetsThrough(t *testing.T, r rollout) {
	t.Helper()
	r.install(t, "--vendor-charts")
	r.paint(t, "green", values{"hook": "pre-upgrade", "hookPod": values{"nodeSelector": values{"driver": "built"}}}, "--vendor-charts")
	r.argo.AwaitApplication(t, r.name("a"), "waits for its hook", awaitsHook)
	hook := r.argo.ObjectsIn(t, r.root).OfKind("Job").UIDs()
	r.awaitRootRetries(t)
	r.letArgoCDAct(t)
	require.Equal(t, []string{"red", "red", "red"}, r.colours(t, "a", "b", "c"))
	assert.Equal(t, hook, r.argo.ObjectsIn(t, r.root).OfKind("Job").UIDs(), "the root's retries leave the child's sync alone")

	r.argo.Kubectl(t, "label", "node", "cpu-0", "driver=built")
	r.awaitSettled(t)
	assert.Equal(t, []string{"green", "green", "green"}, r.colours(t, "a", "b", "c"))
}

// endlessSyncIsNamed shows the one fault that a commit does not mend by itself, and the way out that status gives.
func endlessSyncIsNamed(t *testing.T, r rollout) {
	t.Helper()
	r.install(t)
	r.paint(t, "green", values{"hook": "pre-upgrade", "hookPod": values{"serviceAccountName": "absent"}})
	r.argo.AwaitApplication(t, r.name("a"), "waits for its hook", awaitsHook)
	broken := r.repo.Head(t)

	r.paint(t, "blue", values{"hook": "pre-upgrade"})
	advice := fmt.Sprintf("the sync of %s stays on %s, though there is a newer commit; to end it: argocd app terminate-op %[1]s", r.name("a"), broken[:7])
	lab.Await(t, "aicr status names the sync", func() error {
		if stuck := r.status(t).Stuck; len(stuck) != 1 || stuck[0].Next != advice {
			return fmt.Errorf("it says %+v", stuck)
		}
		return nil
	})
	r.letArgoCDAct(t)
	require.Equal(t, []string{"red", "red", "red"}, r.colours(t, "a", "b", "c"))

	r.argo.Terminate(t, r.name("a"))
	r.awaitSettled(t)
	assert.Equal(t, []string{"blue", "blue", "blue"}, r.colours(t, "a", "b", "c"))
}

func faultsAreReverted(t *testing.T, r rollout) {
	t.Helper()
	const fewRetries = "--argocd-sync-retry-limit=1"
	r.install(t, fewRetries)
	for _, fault := range []struct {
		values values
		shows  func(lab.Application) bool
	}{{values{"failToRender": true}, failsToRender}, {refusedObject(), isRetrying}} {
		r.paint(t, "green", fault.values, fewRetries)
		r.argo.AwaitApplication(t, r.name("a"), "shows its fault", fault.shows)
		r.letArgoCDAct(t)
		require.Equal(t, []string{"red", "red"}, r.colours(t, "b", "c"))

		fixture.Git(t, r.repo.Dir, "revert", "--no-commit", "HEAD")
		r.push(t, nil)
		r.awaitSettled(t)
		assert.Equal(t, []string{"red", "red", "red"}, r.colours(t, "a", "b", "c"))
	}
}

// bundleIsReshaped turns the option on, replaces a stuck wave while vendoring and renumbering, and turns the option off.
func bundleIsReshaped(t *testing.T, r rollout) {
	t.Helper()
	kept := r.painted("kept", "red", nil)
	fixture.Files{"mine/application.yaml": fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  source: {repoURL: %q, chart: workload, targetRevision: 1.0.0}
  destination: {server: "https://kubernetes.default.svc", namespace: %s}
  syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}
`, r.name("mine"), r.charts, r.root)}.Write(t, r.dir())
	r.commit(t, writeRecipe(t, nil, kept))
	r.applyRoot(t)
	r.awaitSettled(t, r.name("mine"))
	state := func() []any {
		return []any{r.workloadUIDs(t, "kept", "mine"), r.argo.Kubectl(t, "-n", "argocd", "get", "application", r.name("kept"), r.name("mine"), "-o", "jsonpath={..uid}")}
	}
	awaitRevision := func(revision string) {
		r.argo.AwaitApplication(t, r.name("kept"), "reads "+revision, func(app lab.Application) bool {
			return app.Spec.Source.TargetRevision == revision || (len(app.Spec.Sources) == 2 && app.Spec.Sources[1].TargetRevision == revision)
		})
		r.awaitSettled(t, r.name("mine"))
	}
	before := state()

	r.commitOrdered(t, []component{kept})
	r.applyRoot(t)
	awaitRevision(r.repo.Head(t))

	r.commitOrdered(t, []component{r.painted("stuck", "red", unschedulable()), kept})
	r.argo.AwaitApplication(t, r.name("stuck"), "is stuck", isStuck)
	r.commitOrdered(t, []component{r.painted("a", "red", nil), r.painted("b", "red", nil), kept}, "--vendor-charts")
	awaitRevision(r.repo.Head(t))
	_, exists := r.argo.Application(t, r.name("stuck"))
	assert.False(t, exists, "the root prunes the removed child")
	assert.Equal(t, before, state())

	r.commit(t, writeRecipe(t, nil, kept), "--vendor-charts", "--drop=argocd-ordered-upgrades")
	r.applyRoot(t)
	awaitRevision("main")
	assert.Equal(t, before, state())
}

// commitElsewhere counts the syncs that docs/user/upgrades.md states. Its first wave drifts for good.
func commitElsewhere(t *testing.T, r rollout) {
	t.Helper()
	drifting := r.name("drifting")
	r.commitOrdered(t, []component{
		r.painted("drifting", "red", values{"pod": values{"hostnameOverride": "dropped"}}), r.painted("a", "red", values{"hook": "pre-upgrade"}), r.painted("b", "red", nil),
	})
	r.applyRoot(t)
	lastSyncs := func() (started []time.Time) {
		for _, app := range r.awaitSettled(t, drifting) {
			started = append(started, app.Status.OperationState.StartedAt)
		}
		return started
	}
	syncs, before := lastSyncs(), r.workloadUIDs(t, "drifting", "b")

	r.push(t, fixture.Files{"notes.txt": "one"})
	after := lastSyncs()
	assert.NotEqual(t, syncs[0], after[0], "the root syncs")
	assert.Equal(t, syncs[1:], after[1:], "no child that is Synced does")
	assert.Equal(t, before, r.workloadUIDs(t, "drifting", "b"))
}

// stuckClusterHoldsNoOther has a site whose two clusters are one API server under two names. Each holds its second wave.
func stuckClusterHoldsNoOther(t *testing.T, r rollout) {
	t.Helper()
	r.argo.Register(t, "twin", r.argo.Cluster)
	commit := func(colour string, ofEast values) {
		var clusters []values
		for name, destination := range map[string]values{"east": {"name": "twin"}, "west": {"server": "https://kubernetes.default.svc"}} {
			first := r.painted(name+"1", colour, map[string]values{"east": ofEast}[name])
			recipe := writeRecipe(t, nil, first, r.painted(name+"2", colour, nil), r.painted(name+"3", colour, nil))
			clusters = append(clusters, values{"name": name, "recipe": recipe, "destination": destination, "hold": []string{r.name(name + "2")}})
		}
		dir := t.TempDir()
		fixture.Files{"site.yaml": toYAML(t, values{"orderedUpgrades": true, "projects": true, "clusters": clusters})}.Write(t, dir)
		r.shell.Run(t, "aicr", "bundle", "--site="+filepath.Join(dir, "site.yaml"), "--output="+r.dir(), "--repo="+r.repo.URL, "--repo-path="+r.folder, "--app-name="+r.root)
		r.push(t, nil)
	}
	held := []string{"east-" + r.name("east2"), "west-" + r.name("west2")}
	commit("red", nil)
	r.applyRoot(t)
	r.awaitSettled(t, held...)

	commit("green", unschedulable())
	r.awaitColour(t, "east1", "green")
	r.awaitColour(t, "west3", "green")
	commit("blue", unschedulable())
	r.awaitColour(t, "west3", "blue")
	assert.Equal(t, []string{"red", "", ""}, r.colours(t, "east3", "east2", "west2"))

	commit("blue", nil)
	r.awaitSettled(t, held...)
	assert.Equal(t, []string{"blue", "", "blue"}, r.colours(t, "east1", "east2", "east3"))
}
