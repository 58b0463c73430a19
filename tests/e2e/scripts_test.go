//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// scripts is where one scenario runs deploy.sh: a namespace of its own in a shared cluster.
type scripts struct {
	cluster           *lab.Cluster
	helm              lab.Helm
	namespace, charts string
}

func (s scripts) workload(name string, overrides values) component {
	return workload(s.charts, s.namespace, name, overrides)
}

func (s scripts) bundle(t *testing.T, components ...component) helmBundle {
	t.Helper()
	return newHelmBundle(t, s.cluster, s.helm, writeRecipe(t, nil, components...))
}

// TestScripts covers the options and the edge cases. TestStack covers every shape of component, reruns and undeploy.sh.
func TestScripts(t *testing.T) {
	t.Parallel()
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		t.Run(string(helm), func(t *testing.T) {
			t.Parallel()
			cluster := lab.StartCluster(t)
			for name, scenario := range map[string]func(*testing.T, scripts){
				"dry-run": dryRun, "no-wait": noWait, "best-effort": bestEffort, "retries": retries, "changed-values": changedValues,
				"git-charts": gitCharts, "hostile-text": hostileText, "own-namespace": ownNamespace, "gateway-api": gatewayAPI,
				"gate-job": gateJob, "parallel-waves": parallelWaves, "asks-first": asksFirst, "pinned-context": pinnedContext,
			} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					scenario(t, scripts{cluster: cluster, helm: helm, namespace: name, charts: lab.ServeHelm(t, workloadChart(t)).URL})
				})
			}
		})
	}
}

func dryRun(t *testing.T, s scripts) {
	t.Helper()
	bundle := s.bundle(t, s.workload("first", nil), s.workload("second", nil))
	deploy, undeploy := bundle.deploy(t, "--dry-run"), bundle.undeploy(t, "--dry-run")
	assert.NotContains(t, s.cluster.Objects(t).Keys(), "Namespace "+s.namespace)

	// What a dry run prints is what the real one does.
	deployed := map[string]string{"first": "deployed", "second": "deployed"}
	bundle.shell.Run(t, "bash", "-ec", deploy)
	assert.Equal(t, deployed, bundle.releases(t, s.namespace))
	bundle.undeploy(t, "--dry-run")
	assert.Equal(t, deployed, bundle.releases(t, s.namespace))
	bundle.shell.Run(t, "bash", "-ec", undeploy)
	assert.Empty(t, bundle.releases(t, s.namespace))
}

func noWait(t *testing.T, s scripts) {
	t.Helper()
	bundle := s.bundle(t, s.workload("stuck", unschedulable()), s.workload("next", nil))
	assert.Equal(t, "error: the component stuck failed in 001-stuck", bundle.failToDeploy(t, "--timeout", "20s"))
	assert.Equal(t, map[string]string{"stuck": "failed"}, bundle.releases(t, s.namespace))

	bundle.deploy(t, "--no-wait")
	assert.Equal(t, map[string]string{"stuck": "deployed", "next": "deployed"}, bundle.releases(t, s.namespace))
}

func bestEffort(t *testing.T, s scripts) {
	t.Helper()
	mixed := s.workload("mixed", nil)
	mixed.Manifests = []string{"refused.yaml"}
	bundle := newHelmBundle(t, s.cluster, s.helm, writeRecipe(t, fixture.Files{"refused.yaml": configMap("refused", "[not, text]")},
		mixed, s.workload("broken", values{"failToRender": true}), s.workload("last", nil)))
	assert.Equal(t, "error: the component mixed failed in 002-mixed-post", bundle.failToDeploy(t))
	assert.Equal(t, map[string]string{"mixed": "deployed", "mixed-post": "failed"}, bundle.releases(t, s.namespace))

	assert.Equal(t, "error: these components failed: mixed broken", bundle.failToDeploy(t, "--best-effort"))
	assert.Equal(t, map[string]string{"mixed": "deployed", "mixed-post": "failed", "last": "deployed"}, bundle.releases(t, s.namespace))
}

func retries(t *testing.T, s scripts) {
	t.Helper()
	repository := &fixture.Repository{}
	repository.Add(workloadChart(t))
	var attempts atomic.Int32
	s.charts = lab.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if path.Base(request.URL.Path) == "index.yaml" && attempts.Add(1) <= 3 {
			http.Error(w, "try again", http.StatusServiceUnavailable)
			return
		}
		repository.ServeHTTP(w, request)
	})).URL
	bundle := s.bundle(t, s.workload("flaky", nil))
	assert.Equal(t, "error: the component flaky failed in 001-flaky", bundle.failToDeploy(t, "--retries", "1"))
	assert.EqualValues(t, 2, attempts.Load())

	bundle.deploy(t, "--retries", "3")
	assert.EqualValues(t, 5, attempts.Load(), "one more failure, and then a fetch for the CRDs and one for the release")
	assert.Equal(t, map[string]string{"flaky": "deployed"}, bundle.releases(t, s.namespace))
}

func changedValues(t *testing.T, s scripts) {
	t.Helper()
	s.bundle(t, s.workload("app", values{"settings": values{"colour": "red"}, "extraKey": "key"})).deploy(t)
	assert.Equal(t, "red", s.cluster.ObjectsIn(t, s.namespace).Field(t, "ConfigMap changed-values/app", "data", "colour"))

	// Given no values, Helm by itself would keep the last release's.
	s.bundle(t, s.workload("app", nil)).deploy(t)
	objects := s.cluster.ObjectsIn(t, s.namespace).Deployed()
	assert.Equal(t, []string{"ConfigMap changed-values/app", "Deployment changed-values/app-default"}, objects.Keys())
	assert.Equal(t, "grey", objects.Field(t, "ConfigMap changed-values/app", "data", "colour"))
}

// ownNamespace undeploys a release that holds its Namespace and never became ready, and then deploys it again.
func ownNamespace(t *testing.T, s scripts) {
	t.Helper()
	bundle := newHelmBundle(t, s.cluster, s.helm, writeRecipe(t, fixture.Files{"objects.yaml": `apiVersion: v1
kind: Namespace
metadata: {name: own-namespace, labels: {tier: gold}}
---
apiVersion: v1
kind: Pod
metadata: {name: pending}
spec: {nodeSelector: {pool: none}, containers: [{name: main, image: registry.example.com/main}]}
`}, component{Name: "tenant", Namespace: s.namespace, Manifests: []string{"objects.yaml"}}))
	bundle.failToDeploy(t, "--timeout=20s")
	s.cluster.Kubectl(t, "create", "configmap", "neighbour", "--namespace="+s.namespace)
	require.Equal(t, []string{"ConfigMap own-namespace/neighbour", "Pod own-namespace/pending"}, s.cluster.ObjectsIn(t, s.namespace).Deployed().Keys())

	bundle.undeploy(t)
	assert.Equal(t, []string{"ConfigMap own-namespace/neighbour"}, s.cluster.ObjectsIn(t, s.namespace).Keys())
	bundle.deploy(t, "--no-wait")
	assert.Equal(t, "gold", s.cluster.Objects(t).Field(t, "Namespace own-namespace", lab.Label("tier")...))
}

// gitCharts installs a chart by commit, one with an unpacked dependency, and one whose dependency must be fetched.
func gitCharts(t *testing.T, s scripts) {
	t.Helper()
	git := lab.ServeGit(t, merged(upstreamFiles(t), under("plain", testdata(t, "charts/workload")), fixture.Files{
		"parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies:\n- {name: workload, version: 1.0.0, repository: '" + s.charts + "'}\n",
	}))
	commit := git.Head(t)
	fixture.Git(t, git.Dir, "tag", "v1")
	git.Commit(t, fixture.Files{"plain/templates/late.yaml": configMap("after-the-commit", "unwanted")})
	s.bundle(t,
		component{Name: "by-commit", Namespace: s.namespace, Source: git.URL, Path: "plain", Tag: commit},
		component{Name: "unpacked", Namespace: s.namespace, Source: git.URL, Path: "charts/portal", Tag: "v1"},
		component{Name: "fetched", Namespace: s.namespace, Source: git.URL, Path: "parent", Tag: "v1"},
	).deploy(t)
	assert.Equal(t, []string{"ConfigMap git-charts/by-commit", "ConfigMap git-charts/fetched", "ConfigMap git-charts/unpacked"},
		s.cluster.ObjectsIn(t, s.namespace).OfKind("ConfigMap").Keys())
}

// hostileText puts shell syntax wherever a recipe takes free text. If any is run, a program named canary leaves a file.
func hostileText(t *testing.T, s scripts) {
	t.Helper()
	const quoted, substituted = "a';canary;'`canary`\";canary;\"", "$(canary)"
	canary := filepath.Join(t.TempDir(), "canary")
	require.NoError(t, os.WriteFile(canary, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o755)) //nolint:gosec // a program
	git := lab.ServeGit(t, under(quoted+" chart", testdata(t, "charts/workload")))
	fixture.Git(t, git.Dir, "tag", quoted+substituted)
	text := quoted + substituted + "\ncanary\n"
	bundle := s.bundle(t,
		workload(s.charts+"/';canary;'"+substituted, s.namespace, "in-url", values{"settings": values{"colour": text}}),
		component{Name: "in-git", Namespace: s.namespace, Source: git.URL, Path: quoted + " chart", Tag: quoted + substituted},
	)
	bundle.shell = bundle.shell.Preferring(canary)

	bundle.deploy(t, "--dry-run")
	bundle.deploy(t)
	assert.Equal(t, map[string]string{"in-url": "deployed", "in-git": "deployed"}, bundle.releases(t, s.namespace))
	assert.Equal(t, text, s.cluster.ObjectsIn(t, s.namespace).Field(t, "ConfigMap hostile-text/in-url", "data", "colour"))
	bundle.undeploy(t)
	assert.NoFileExists(t, canary+".ran")

	bundle.shell.Run(t, "bash", "-c", substituted)
	assert.FileExists(t, canary+".ran", "the canary works")
}

// gatewayAPI installs the largest manifests of the reference recipes, which must fit into a release's Secret.
func gatewayAPI(t *testing.T, s scripts) {
	t.Helper()
	const name = "kgateway-crds"
	reference := newReference(t, "h100-eks-ubuntu-inference", func(component string) bool { return component == name })
	newHelmBundle(t, s.cluster, s.helm, reference.recipe, reference.flags...).deploy(t)

	var manifests []string
	for _, text := range fixture.Read(t, fixture.Shared(t, "aicr", "data", "components", name, "manifests")) {
		manifests = append(manifests, text)
	}
	want := lab.ParseObjects(t, strings.Join(manifests, "\n---\n")).Keys()
	require.Contains(t, want, "CustomResourceDefinition httproutes.gateway.networking.k8s.io")
	assert.Subset(t, s.cluster.Objects(t).Keys(), want)
}
