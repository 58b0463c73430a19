//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// fluxOps is a team's repository with a bundle in it, and the Flux that follows it.
type fluxOps struct {
	lab.Flux
	repo  lab.GitRepository
	shell lab.Shell
}

// newFluxOps makes the objects that flux bootstrap would. They fetch and apply only when a test says so.
func newFluxOps(t *testing.T) fluxOps {
	t.Helper()
	f := fluxOps{Flux: lab.StartFlux(t), repo: lab.ServeGit(t, fixture.Files{"gitops/.keep": ""}), shell: lab.NewShell(t)}
	f.Apply(t, fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1h, url: %q, ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: stack, namespace: flux-system}
spec: {interval: 1h, retryInterval: 2s, prune: true, path: ./gitops, sourceRef: {kind: GitRepository, name: flux-system}}
`, f.repo.URL))
	return f
}

// push commits a recipe's bundle, and has Flux fetch the commit.
func (f fluxOps) push(t *testing.T, recipe string, flags ...string) {
	t.Helper()
	f.shell.Run(t, "aicr", append([]string{"bundle", "--deployer=flux", "--recipe=" + recipe, "--output=" + filepath.Join(f.repo.Dir, "gitops"), "--repo-path=gitops"}, flags...)...)
	f.pushFiles(t, nil)
}

func (f fluxOps) pushFiles(t *testing.T, files fixture.Files) {
	t.Helper()
	f.repo.Commit(t, files)
	f.Reconcile(t, "gitrepository", "flux-system")
}

func (f fluxOps) awaitApplied(t *testing.T) {
	t.Helper()
	head := f.repo.Head(t)
	f.AwaitEach(t, "kustomization", "has applied "+head, func(o lab.FluxObject) bool { return o.IsReady() && strings.Contains(o.Ready().Message, head) })
}

// awaitSettled returns how many times each release has been installed or upgraded.
func (f fluxOps) awaitSettled(t *testing.T) map[string]int {
	t.Helper()
	f.awaitApplied(t)
	f.AwaitEach(t, "helmrelease", "is ready", lab.FluxObject.IsReady)
	return f.revisions(t)
}

func (f fluxOps) revisions(t *testing.T) map[string]int {
	t.Helper()
	revisions := map[string]int{}
	for name, release := range f.List(t, "helmrelease") {
		require.NotEmpty(t, release.Status.History, name)
		revisions[name] = release.Status.History[0].Version
	}
	return revisions
}

// letFluxAct has it build each chart and look at each release, for a test of what it must not do.
func (f fluxOps) letFluxAct(t *testing.T) {
	t.Helper()
	f.Reconcile(t, "helmchart")
	f.Reconcile(t, "helmrelease")
}

func (f fluxOps) suspend(t *testing.T, kind, name string, isSuspended bool) {
	t.Helper()
	f.Kubectl(t, "patch", kind, name, "--namespace="+lab.FluxNamespace, "--type=merge", fmt.Sprintf(`--patch={"spec":{"suspend":%t}}`, isSuspended))
}

func deployStackWithFlux(t *testing.T, s stack) (added lab.Objects) {
	t.Helper()
	f := newFluxOps(t)
	before := f.Objects(t)
	f.suspend(t, "kustomization", "stack", true)
	f.push(t, s.recipe, s.flags()...)
	s.closeServersIfVendored()
	f.suspend(t, "kustomization", "stack", false)
	assert.Len(t, f.awaitSettled(t), len(stackReleases()))
	all := f.Objects(t)
	return all.Since(before).Since(all.In(lab.FluxNamespace)).Without(
		lab.Label("helm.toolkit.fluxcd.io/name"), lab.Label("helm.toolkit.fluxcd.io/namespace"),
		lab.Label("kustomize.toolkit.fluxcd.io/name"), lab.Label("kustomize.toolkit.fluxcd.io/namespace"),
		lab.Annotation("kustomize.toolkit.fluxcd.io/prune"), lab.Annotation("kustomize.toolkit.fluxcd.io/substitute"), lab.Annotation("helm.sh/resource-policy"),
	)
}

// shop is a recipe of three components in a row: a local chart, manifests, and another local chart.
type shop struct {
	// version is that of the first chart, which keeps its ledger only while the value named key is true.
	version, key string
	// greeting is in its template, and pool selects the nodes of its Pods.
	greeting, pool string
	// colour is a value of the last chart, and cacheURL the repository of the subchart that it has under two aliases.
	colour, cacheURL string
}

func (s shop) write(t *testing.T) (recipe string) {
	t.Helper()
	return writeRecipe(t, merged(under("front/charts/workload", testdata(t, "charts/workload")), fixture.Files{
		"store/Chart.yaml":            "{apiVersion: v2, name: store, version: " + s.version + "}",
		"store/values.yaml":           s.key + ": false\npool: ''\n",
		"store/templates/ledger.yaml": "{{- if .Values." + s.key + " }}\n" + configMap("ledger", s.greeting) + "{{- end }}\n",
		"store/templates/store.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: store}
spec:
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store, version: "{{ .Chart.Version }}"}}
    spec:
      nodeSelector: {pool: {{ .Values.pool }} }
      containers: [{name: main, image: "registry.example.com/store:{{ .Chart.Version }}"}]
`,
		"job.yaml": "{apiVersion: batch/v1, kind: Job, metadata: {name: load}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: load, image: registry.example.com/load:1}]}}}}",
		"front/Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: front, version: 1.0.0, dependencies: [%s, %s]}",
			"{name: workload, alias: hot, version: 1.0.0, repository: '"+s.cacheURL+"'}", "{name: workload, alias: cold, version: 1.0.0, repository: '"+s.cacheURL+"', condition: cold.enabled}"),
		"front/values.yaml": "cold: {enabled: false}\n",
	}),
		component{Name: "store", Namespace: "shop", Path: "store", Overrides: values{s.key: true, "pool": s.pool}},
		component{Name: "load", Namespace: "shop", Manifests: []string{"job.yaml"}},
		component{Name: "front", Namespace: "shop", Path: "front", Overrides: values{"hot": values{"settings": values{"colour": s.colour}}}},
	)
}

// TestFluxControllers takes one bundle through a series of commits.
func TestFluxControllers(t *testing.T) {
	t.Parallel()
	f := newFluxOps(t)
	var downloads atomic.Int32
	cache := lab.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		http.NotFound(w, r)
	}))
	s := shop{version: "1.0.0", key: "persist", greeting: "hello", pool: "system", colour: "red", cacheURL: cache.URL}
	live := func() lab.Objects { return f.ObjectsIn(t, "shop") }
	const ledger, front = "ConfigMap shop/ledger", "ConfigMap shop/front"

	t.Log("a first install")
	f.push(t, s.write(t))
	require.Equal(t, map[string]int{"store": 1, "load": 1, "front": 1}, f.awaitSettled(t))
	first := live()
	assert.Equal(t, "1.0.0", first.Field(t, "Deployment shop/store", "spec", "template", "metadata", "labels", "version"))
	assert.Zero(t, downloads.Load(), "the subchart is in the bundle")

	t.Log("an unrelated commit, after the Job has gone as with a time to live")
	f.Kubectl(t, "delete", "job", "load", "--namespace=shop", "--cascade=foreground")
	before := live()
	f.pushFiles(t, fixture.Files{"README.md": "Hello."})
	f.awaitApplied(t)
	f.letFluxAct(t)
	assert.Equal(t, map[string]int{"store": 1, "load": 1, "front": 1}, f.awaitSettled(t))
	assert.Equal(t, before.UIDs(), live().UIDs())

	t.Log("a bump with a renamed value, which the Kustomization is late to apply")
	f.suspend(t, "kustomization", "stack", true)
	s.version, s.key = "2.0.0", "persistence"
	f.push(t, s.write(t))
	f.letFluxAct(t)
	assert.Equal(t, before.UIDs(), live().UIDs())
	f.suspend(t, "kustomization", "stack", false)
	assert.Equal(t, map[string]int{"store": 2, "load": 1, "front": 1}, f.awaitSettled(t))
	assert.Equal(t, first.UIDs()[ledger], live().UIDs()[ledger])
	assert.Equal(t, "2.0.0", live().Field(t, "Deployment shop/store", "spec", "template", "metadata", "labels", "version"))

	t.Log("a new template in the same version")
	s.greeting = "welcome"
	f.push(t, s.write(t))
	assert.Equal(t, map[string]int{"store": 3, "load": 1, "front": 1}, f.awaitSettled(t))
	assert.Equal(t, "welcome", live().Field(t, ledger, "data", "key"))

	t.Log("a stuck dependency, two releases away")
	s.pool, s.colour = "new", "blue"
	f.push(t, s.write(t))
	f.awaitApplied(t)
	f.AwaitEach(t, "helmrelease", "is stuck, or waits", func(o lab.FluxObject) bool {
		return o.Ready().Reason == "DependencyNotReady" || (o.Metadata.Name == "store" && strings.Contains(o.Ready().Message, "'upgrade'"))
	})
	assert.Equal(t, "red", live().Field(t, front, "data", "colour"))
	f.Kubectl(t, "label", "node", "cpu-0", "pool=new", "--overwrite")
	assert.Equal(t, map[string]int{"store": 4, "load": 1, "front": 2}, f.awaitSettled(t))
	assert.Equal(t, "blue", live().Field(t, front, "data", "colour"))

	t.Log("a GitRepository of the bundle's own, which lags behind the Kustomization's")
	f.push(t, s.write(t), "--repo="+f.repo.URL)
	settled := f.awaitSettled(t)
	var own string
	for name := range f.List(t, "gitrepository") {
		if name != "flux-system" {
			own = name
		}
	}
	f.suspend(t, "gitrepository", own, true)
	s.greeting = "goodbye"
	f.push(t, s.write(t), "--repo="+f.repo.URL)
	f.awaitApplied(t)
	f.Reconcile(t, "helmchart")
	f.suspend(t, "gitrepository", own, false)
	settled["store"]++
	assert.Equal(t, settled, f.awaitSettled(t))
	assert.Equal(t, "goodbye", live().Field(t, ledger, "data", "key"))
	assert.Equal(t, first.UIDs()[ledger], live().UIDs()[ledger])
}
