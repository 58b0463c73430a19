//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// gateJob has a Job among manifests, where it loses its hook, hold back the next release.
func gateJob(t *testing.T, s scripts) {
	t.Helper()
	recipe := writeRecipe(t, fixture.Files{"job.yaml": `apiVersion: batch/v1
kind: Job
metadata: {name: gate, annotations: {helm.sh/hook: post-install}}
spec:
  template:
    spec: {restartPolicy: Never, nodeSelector: {pool: none}, containers: [{name: main, image: "registry.example.com/gate:1"}]}
`}, component{Name: "gate", Namespace: s.namespace, Manifests: []string{"job.yaml"}}, s.workload("next", nil))
	bundle := newHelmBundle(t, s.cluster, s.helm, recipe)
	assert.Equal(t, "error: the component gate failed in 001-gate", bundle.failToDeploy(t, "--timeout=5s"))
	assert.Equal(t, map[string]string{"gate": "failed"}, bundle.releases(t, s.namespace))
}

// asksFirst gives undeploy.sh a terminal through script(1).
func asksFirst(t *testing.T, s scripts) {
	t.Helper()
	bundle := s.bundle(t, s.workload("app", nil))
	bundle.deploy(t, "--no-wait")
	answer := func(text string) lab.Result {
		return bundle.shell.With("UNDEPLOY="+bundle.script("undeploy.sh")).Reading(text).Try(t, "script", "--quiet", "--return", "--command", `"$UNDEPLOY"`, "/dev/null")
	}
	piped := bundle.shell.Reading("y\n").Try(t, bundle.script("undeploy.sh"))
	assert.Equal(t, 2, piped.ExitCode)
	assert.Contains(t, piped.Stderr, "context: lab\nerror: nothing was uninstalled, since there is no terminal to ask on; pass --yes\n")
	declined := answer("\n")
	assert.Equal(t, 1, declined.ExitCode)
	assert.Contains(t, declined.Stdout, "context: lab\r\n  app in asks-first\r\nUninstall these releases")
	assert.Equal(t, map[string]string{"app": "deployed"}, bundle.releases(t, s.namespace))

	assert.Zero(t, answer("y\n").ExitCode)
	assert.Empty(t, bundle.releases(t, s.namespace))
}

// pinnedContext has the kubeconfig's current context go astray while deploy.sh fetches its first chart.
func pinnedContext(t *testing.T, s scripts) {
	t.Helper()
	kubeconfig := copyKubeconfig(t, s.cluster)
	repository := &fixture.Repository{}
	repository.Add(fixture.NewChart(t, "pinned", "1.0.0", fixture.Files{"crds/pin.yaml": crd("Pin", "Pinned."), "templates/map.yaml": configMap("pinned", "text")}))
	charts := lab.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		kubeconfig.goAstray(t)
		repository.ServeHTTP(w, request)
	}))
	bundle := newHelmBundle(t, s.cluster, s.helm,
		writeLabelledRecipe(t, nil, component{Name: "pinned", Namespace: s.namespace, Source: charts.URL, Version: "1.0.0"}, values{"tier": "gold"}))
	astray := bundle
	astray.shell = bundle.shell.With("KUBECONFIG=" + kubeconfig.path)
	astray.deploy(t)
	assert.Equal(t, map[string]string{"pinned": "deployed"}, bundle.releases(t, s.namespace))

	astray.failToDeploy(t)
	astray.deploy(t, "--kube-context", "lab")
	assert.Equal(t, "2", bundle.revisions(t)["pinned"])
	astray.undeploy(t, "--kube-context=lab")
	assert.Empty(t, bundle.releases(t, s.namespace))
}
