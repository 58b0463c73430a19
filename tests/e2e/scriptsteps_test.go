//go:build e2e

package e2e

import (
	"path/filepath"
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

// ownedCRDs has deploy.sh upgrade a chart's CRD, and leave that of an excluded subchart.
func ownedCRDs(t *testing.T, s scripts) {
	t.Helper()
	deploy := func(version, description string) {
		charts := lab.ServeHelm(t, fixture.NewChart(t, "owner", version, fixture.Files{
			"crds/own.yaml": crd("Own", description), "templates/map.yaml": configMap("owner", version),
			"charts/lent/Chart.yaml": "apiVersion: v2\nname: lent\nversion: 1.0.0\n", "charts/lent/crds/lent.yaml": crd("Lent", description),
		}))
		dir := t.TempDir()
		fixture.Files{
			"recipe.yaml": "apiVersion: aicr.run/v1\ncomponentRefs: [{name: owner}]\n",
			"registry.yaml": toYAML(t, values{"components": []values{{
				"name": "owner", "ownsCRDs": true, "ownsCRDsExcludeSubcharts": []string{"lent"},
				"helm": values{"defaultRepository": charts.URL, "defaultChart": "owner", "defaultNamespace": s.namespace, "defaultVersion": version},
			}}}),
		}.Write(t, dir)
		newHelmBundle(t, s.cluster, s.helm, filepath.Join(dir, "recipe.yaml")).deploy(t)
	}
	deploy("1.0.0", "Old.")
	deploy("2.0.0", "New.")
	assert.Equal(t, "New. Old.", s.cluster.Kubectl(t, "get", "crd", "owns.example.com", "lents.example.com", "-o", "jsonpath={..openAPIV3Schema.description}"))
}
