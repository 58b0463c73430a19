//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

type statusReport struct {
	Done         bool
	Applications []struct{ Name, State, Commit string }
	Stuck        []struct {
		Application, Cause, Next string
		Object                   struct{ Kind, Name string }
	}
	Warnings []string
}

func (r statusReport) states() map[string]string {
	states := map[string]string{}
	for _, app := range r.Applications {
		states[app.Name] = app.State
	}
	return states
}

func (g *gitOps) status(t *testing.T, flags ...string) statusReport {
	t.Helper()
	result := g.argo.Shell(t).Try(t, "aicr", append([]string{"status", g.dir(), "--format=json"}, flags...)...)
	var report statusReport
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	require.Equal(t, map[bool]int{true: 0, false: 1}[report.Done], result.ExitCode)
	return report
}

// awaitStuck waits until the one thing that is stuck, as "application: kind name: cause", matches a pattern.
func (g *gitOps) awaitStuck(t *testing.T, pattern string) (report statusReport) {
	t.Helper()
	lab.Await(t, "aicr status says "+pattern, func() error {
		report = g.status(t)
		for _, stuck := range report.Stuck {
			line := fmt.Sprintf("%s: %s %s: %s", stuck.Application, stuck.Object.Kind, stuck.Object.Name, stuck.Cause)
			if len(report.Stuck) == 1 && regexp.MustCompile("^"+pattern+"$").MatchString(strings.Replace(line, ":  :", ":", 1)) {
				return nil
			}
		}
		return fmt.Errorf("it says %+v", report)
	})
	t.Log(g.argo.Shell(t).Try(t, "aicr", "status", g.dir()).Stdout)
	return report
}

// requireRolledOut holds the end of aicr status --wait against the live Applications.
func (g *gitOps) requireRolledOut(t *testing.T) {
	t.Helper()
	report := g.status(t, "--wait", "--timeout=8m")
	require.True(t, report.Done, "%+v", report)
	for _, row := range report.Applications {
		app, _ := g.argo.Application(t, row.Name)
		assert.True(t, app.HasRead(g.repo.Head(t)), row.Name)
		assert.Equal(t, g.repo.Head(t), row.Commit, row.Name)
	}
	assert.Empty(t, report.Warnings)
}

func TestStatus(t *testing.T) {
	t.Parallel()
	argo := lab.StartArgoCD(t)
	first := newWaves(t, argo, "unapplied")
	first.commitValues(t, nil)
	report := first.status(t)
	assert.Equal(t, map[string]string{first.root: "missing", first.faulty: "missing", first.next: "missing"}, report.states())
	require.Len(t, report.Warnings, 1)
	_, command, _ := strings.Cut(report.Warnings[0], "apply the health check: ")
	argo.Shell(t).Run(t, "sh", "-c", command)
	require.Empty(t, first.status(t).Warnings)

	for name, c := range map[string]struct {
		fault       values
		state, says string
	}{
		"render":  {values{"failToRender": true}, "failing", `.*: execution error at \(workload/templates/deployments.yaml:\d+:\d+\): failToRender is set`},
		"refused": {refusedObject(), "failing", `ConfigMap refused-faulty-extra: refused: ConfigMap "refused-faulty-extra" is invalid: data\[not a key\]: .*`},
		"hook": {
			values{"hook": "pre-install", "hookPod": values{"serviceAccountName": "absent"}}, "progressing",
			`Job hook-faulty-hook: Error creating: .* serviceaccount "absent" not found`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWaves(t, argo, name)
			w.commitValues(t, c.fault)
			w.applyRoot(t)
			report := w.awaitStuck(t, w.faulty+": "+c.says)
			assert.Equal(t, map[string]string{w.root: "waiting", w.faulty: c.state, w.next: "missing"}, report.states())
		})
	}
	for name, scenario := range map[string]func(*testing.T, waves){
		"cpu": statusOfUnschedulable, "image": statusOfUnpulledImage, "drift": statusOfDrift, "site": statusOfSite, "ordered": statusOfOrderedUpgrade,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, newWaves(t, argo, name))
		})
	}
}

// commitAgent has a DaemonSet in the first wave. No node has more than 64 processors.
func (w waves) commitAgent(t *testing.T, cpu string, ofNext values) {
	t.Helper()
	agent := `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: main, image: registry.example.com/agent:1.0.0, resources: {requests: {cpu: "` + cpu + `"}}}]
`
	w.commit(t, writeRecipe(t, fixture.Files{"agent.yaml": agent},
		component{Name: w.faulty, Namespace: w.root, Manifests: []string{"agent.yaml"}}, w.workload(w.next, ofNext)), w.flags...)
}

const lacksCPU = `: DaemonSet agent: 0/2 nodes are available: 1 Insufficient cpu, 1 node\(s\) [^.]*`

func statusOfUnschedulable(t *testing.T, w waves) {
	t.Helper()
	w.commitAgent(t, "100", nil)
	w.applyRoot(t)
	w.awaitStuck(t, w.faulty+lacksCPU)
	assert.False(t, w.status(t, "--wait", "--timeout=1s").Done)

	w.commitAgent(t, "1", nil)
	w.requireRolledOut(t)

	// Argo CD follows main, which lacks this commit.
	pushed := w.repo.Head(t)
	fixture.Git(t, w.repo.Dir, "switch", "--quiet", "--create", "unpushed")
	fixture.Git(t, w.repo.Dir, "commit", "--quiet", "--allow-empty", "--message=later")
	report := w.awaitStuck(t, w.root+": it is on "+pushed[:7]+", and the checkout on [0-9a-f]{7}")
	assert.Equal(t, map[string]string{w.root: "behind", w.faulty: "behind", w.next: "behind"}, report.states())
}

func statusOfOrderedUpgrade(t *testing.T, w waves) {
	t.Helper()
	w.flags = []string{"--argocd-ordered-upgrades"}
	w.commitAgent(t, "1", nil)
	w.applyRoot(t)
	if !lab.ArgoCDIsAtLeast("3.2") {
		w.argo.AwaitApplication(t, w.root, "has a status", func(app lab.Application) bool { return app.Status.Health.Status != "" })
		warnings := w.status(t).Warnings
		require.Len(t, warnings, 1)
		assert.Regexp(t, "^Argo CD is too old for the bundle", warnings[0])
		return
	}
	w.requireRolledOut(t)
	first := w.repo.Head(t)

	w.commitAgent(t, "100", values{"settings": values{"colour": "green"}})
	report := w.awaitStuck(t, w.faulty+lacksCPU)
	assert.Equal(t, map[string]string{w.root: "waiting", w.faulty: "progressing", w.next: "waiting"}, report.states())
	assert.Equal(t, first, report.Applications[2].Commit)

	w.commitAgent(t, "2", values{"settings": values{"colour": "green"}})
	w.requireRolledOut(t)
	assert.Equal(t, "green", w.argo.ObjectsIn(t, w.root).Field(t, "ConfigMap "+w.root+"/"+w.next, "data", "colour"))
}

// statusOfUnpulledImage reports as a kubelet would, for a node that KWOK does not have.
func statusOfUnpulledImage(t *testing.T, w waves) {
	t.Helper()
	w.commitValues(t, values{"pod": values{"nodeName": "elsewhere"}})
	w.applyRoot(t)
	w.awaitStuck(t, w.faulty+`: Deployment image-faulty-default: 0 of 1 Pods are ready: Pod \S+ is not ready`)
	pod := strings.TrimSpace(w.argo.Kubectl(t, "-n", w.root, "get", "pods", "-o", "name"))
	w.argo.Kubectl(t, "-n", w.root, "patch", pod, "--subresource=status", "--type=merge", "-p", `{"status": {"containerStatuses": [{
		"name": "main", "image": "registry.example.com/workload:1.0.0", "imageID": "", "ready": false, "restartCount": 0,
		"state": {"waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}}}]}}`)
	report := w.awaitStuck(t, w.faulty+`: Deployment image-faulty-default: cannot pull the image registry.example.com/workload:1.0.0 \(ErrImagePull\): manifest unknown`)
	w.argo.Shell(t).Run(t, "sh", "-c", report.Stuck[0].Next)
}

func statusOfDrift(t *testing.T, w waves) {
	t.Helper()
	w.commitValues(t, values{"pod": values{"hostnameOverride": "dropped"}})
	w.applyRoot(t)
	report := w.awaitStuck(t, w.faulty+": Deployment drift-faulty-default: it differs from Git even after a sync")
	assert.Equal(t, map[string]string{w.root: "done", w.faulty: "drifted", w.next: "done"}, report.states())
}

// statusOfSite knows the cluster under a second name, which is another cluster as far as anyone can tell without its Secret.
func statusOfSite(t *testing.T, w waves) {
	t.Helper()
	w.argo.Register(t, "far", w.argo.Cluster)
	recipe := writeRecipe(t, fixture.Files{"site.yaml": `kind: Site
projects: true
clusters:
  - {name: near, recipe: recipe.yaml, destination: {server: "https://kubernetes.default.svc"}, hold: [web]}
  - {name: far, recipe: recipe.yaml, destination: {name: far}, namespaces: {web: far}, values: {web: {nodeSelector: {pool: none}}}}
`}, w.workload("web", nil))
	w.shell.Run(t, "aicr", "bundle", "--site="+filepath.Join(filepath.Dir(recipe), "site.yaml"),
		"--repo="+w.repo.URL, "--repo-path="+w.folder, "--app-name="+w.root, "--output="+w.dir())
	w.push(t, nil)
	w.applyRoot(t)
	w.argo.AwaitApplication(t, "near-site", "has settled", func(app lab.Application) bool { return app.IsSettled(w.repo.Head(t)) })
	report := w.awaitStuck(t, "far-web: (it is Synced and Progressing; it holds )?Deployment web-default.*")
	assert.Equal(t, map[string]string{"site": "waiting", "near-site": "done", "near-web": "held", "far-site": "waiting", "far-web": "progressing"}, report.states())
	assert.Equal(t, "it deploys to the cluster far, which was not read: try argocd app get far-web, or there kubectl -n far get pods,events", report.Stuck[0].Next)
}
