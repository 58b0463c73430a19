//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
