//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// waves is a bundle in which the wave next follows the wave faulty. The root and the namespace share a name.
type waves struct {
	*gitOps
	charts, faulty, next string
	flags                []string
}

func newWaves(t *testing.T, argo *lab.ArgoCD, name string, flags ...string) waves {
	t.Helper()
	charts := lab.ServeHelm(t, workloadChart(t), operatorChart(t))
	return waves{gitOps: newGitOps(t, argo, name), charts: charts.URL, faulty: name + "-faulty", next: name + "-next", flags: flags}
}

func (w waves) workload(name string, overrides values) component {
	return workload(w.charts, w.root, name, overrides)
}

func (w waves) commitValues(t *testing.T, ofFaulty values) {
	t.Helper()
	w.commit(t, writeRecipe(t, nil, w.workload(w.faulty, ofFaulty), w.workload(w.next, nil)), w.flags...)
}

// requireHeld waits until a fault shows, and requires that the next wave stays out.
func (w waves) requireHeld(t *testing.T, shows func(lab.Application) bool) {
	t.Helper()
	w.argo.AwaitApplication(t, w.faulty, "shows its fault", shows)
	w.letArgoCDAct(t)
	_, exists := w.argo.Application(t, w.next)
	require.False(t, exists, "%s did not wait for %s", w.next, w.faulty)
}

// awaitNext waits until the next wave has its workload.
func (w waves) awaitNext(t *testing.T) {
	t.Helper()
	head := w.repo.Head(t)
	w.argo.AwaitApplication(t, w.root, "has finished its sync", func(app lab.Application) bool { return app.IsSettled(head) })
	w.argo.AwaitApplication(t, w.next, "has settled", func(app lab.Application) bool { return app.IsSettled(head) })
	assert.EqualValues(t, 1, w.argo.ObjectsIn(t, w.root).Field(t, "Deployment "+w.root+"/"+w.next+"-default", "status", "readyReplicas"))
}

func isStuck(app lab.Application) bool {
	return app.Status.Health.Status == "Progressing" && app.Status.OperationState.Phase == "Succeeded"
}

func isDegraded(app lab.Application) bool { return app.Status.Health.Status == "Degraded" }

func failsToRender(app lab.Application) bool { return app.HasCondition("ComparisonError") }

func awaitsHook(app lab.Application) bool {
	return strings.HasPrefix(app.Status.OperationState.Message, "waiting for completion of hook")
}

func isRetrying(app lab.Application) bool { return app.Status.OperationState.RetryCount > 0 }

func pastItsDeadline() values {
	return values{"nodeSelector": values{"pool": "none"}, "progressDeadlineSeconds": 1}
}

// refusedObject renders and passes the dry run, but no ConfigMap may have such a key.
func refusedObject() values { return values{"extraKey": "not a key"} }

func TestWaves(t *testing.T) {
	t.Parallel()
	argo := startPatchedArgoCD(t)
	// A retry keeps the failed revision, so a mended object is applied only once the retries end or if they refresh.
	for name, c := range map[string]struct {
		fault, mended values
		shows         func(lab.Application) bool
		flags         []string
		terminates    bool
		since         string
	}{
		"stuck-deployment": {fault: unschedulable(), shows: isStuck},
		"failed-render":    {fault: values{"failToRender": true}, shows: failsToRender},
		"refused-then-mended": {
			fault: refusedObject(), shows: isRetrying, mended: values{"extraKey": "key"}, flags: []string{"--argocd-sync-retry-limit=2"},
		},
		"refused-then-removed": {fault: refusedObject(), shows: isRetrying, flags: []string{"--argocd-sync-retry-limit=2"}},
		"refused-with-unlimited-retries": {
			fault: refusedObject(), shows: isRetrying, mended: values{"extraKey": "key"}, flags: []string{"--argocd-sync-retry-limit=-1"}, since: "3.2",
		},
		"refused-with-default-retries": {
			fault: refusedObject(), shows: isRetrying, mended: values{"extraKey": "key"}, flags: []string{"--vendor-charts"}, terminates: true,
		},
		// A sync waits for the Job that it started, whatever a later commit says of the hook.
		"hook-that-never-ends": {
			fault: values{"hook": "pre-install", "hookPod": unschedulable()}, shows: awaitsHook, mended: values{"hook": "pre-install"}, terminates: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.since != "" && !lab.ArgoCDIsAtLeast(c.since) {
				t.Skip("this needs Argo CD " + c.since)
			}
			w := newWaves(t, argo, name, c.flags...)
			w.commitValues(t, c.fault)
			w.applyRoot(t)
			w.requireHeld(t, c.shows)

			w.commitValues(t, c.mended)
			if c.terminates {
				head := w.repo.Head(t)
				w.requireHeld(t, func(app lab.Application) bool { return app.HasRead(head) })
				argo.Terminate(t, w.faulty)
			}
			w.awaitNext(t)
			w.assertRenderMatches(t)
		})
	}
	for name, scenario := range map[string]func(*testing.T, waves){
		"pre-install": pendingHook, "post-install": pendingHook, "lasting-drift": lastingDrift, "dropped-child": droppedChild,
		"degraded": degradedChild, "degraded-with-crd": degradedChildWithCRD,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWaves(t, argo, name)
			scenario(t, w)
			w.awaitNext(t)
			w.assertRenderMatches(t)
		})
	}
}

// pendingHook has a hook, of the phase that names the bundle, wait for a ServiceAccount that a commit then adds.
func pendingHook(t *testing.T, w waves) {
	t.Helper()
	commit := func(account string) {
		w.commit(t, writeRecipe(t, fixture.Files{"account.yaml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: " + account + "}\n"},
			component{Name: w.root + "-account", Namespace: w.root, Manifests: []string{"account.yaml"}},
			w.workload(w.faulty, values{"hook": w.root, "hookPod": values{"serviceAccountName": "migrator"}}),
			w.workload(w.next, nil)))
	}
	commit("misspelt")
	w.applyRoot(t)
	w.requireHeld(t, awaitsHook)
	commit("migrator")
}

// lastingDrift sets a field that the API server drops while its feature gate is off.
func lastingDrift(t *testing.T, w waves) {
	t.Helper()
	w.commitValues(t, values{"pod": values{"hostnameOverride": "dropped"}})
	w.applyRoot(t)
	w.awaitNext(t)
	app, _ := w.argo.Application(t, w.faulty)
	require.Equal(t, "OutOfSync", app.Status.Sync.Status)
}

// degradedChild fails the root's attempt, and a retry of the root goes on once the child is mended.
func degradedChild(t *testing.T, w waves) {
	t.Helper()
	w.commitValues(t, pastItsDeadline())
	w.applyRoot(t)
	w.argo.AwaitApplication(t, w.root, "is Degraded and retries", func(app lab.Application) bool { return isDegraded(app) && isRetrying(app) })
	w.requireHeld(t, isDegraded)
	w.commitValues(t, nil)
}

// degradedChildWithCRD only makes the root wait, since a new CRD alone can make a child Degraded for minutes.
func degradedChildWithCRD(t *testing.T, w waves) {
	t.Helper()
	commit := func(overrides values) {
		operator := component{Name: w.faulty, Namespace: w.root, Source: w.charts, Chart: "operator", Version: "v1.0.0", Overrides: overrides}
		w.commit(t, writeRecipe(t, nil, operator, w.workload(w.next, nil)))
	}
	commit(pastItsDeadline())
	w.applyRoot(t)
	w.requireHeld(t, isDegraded)
	root, _ := w.argo.Application(t, w.root)
	assert.Equal(t, "Progressing", root.Status.Health.Status)
	commit(nil)
}

// droppedChild takes the broken component out, which the root cannot see until its sync is ended.
func droppedChild(t *testing.T, w waves) {
	t.Helper()
	w.commitValues(t, unschedulable())
	w.applyRoot(t)
	w.argo.AwaitApplication(t, w.faulty, "is stuck", isStuck)

	w.commit(t, writeRecipe(t, nil, w.workload(w.next, nil)))
	w.requireHeld(t, failsToRender)
	w.argo.Terminate(t, w.root)
	w.awaitNext(t)
	_, exists := w.argo.Application(t, w.faulty)
	assert.False(t, exists, "the root prunes the dropped child")
}
