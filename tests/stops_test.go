package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestWhatWouldNotWorkAsAskedStopsTheRun(t *testing.T) {
	t.Parallel()
	const wildcard = "components: [{name: a, validations: [{function: CheckWildcardAcceleratedToleration, severity: error, conditions: {service: [aks]}}]}]"
	for _, c := range []struct {
		recipe, registry, want string
		// flags stop the run, and mended do not.
		flags, mended []string
	}{
		{
			recipe: "criteria: {service: aks}\ncomponentRefs: [{name: a, " + someChart + "}]", registry: wildcard,
			want:   "registry.yaml:1: a: --accelerated-node-toleration is not set to named taints.",
			mended: []string{"--accelerated-node-toleration", "nvidia.com/gpu:NoSchedule"},
		},
		{
			recipe:   laterGroup + "componentRefs: [{name: a, " + someChart + "}, {name: b, " + someChart + "}]",
			registry: "components: [{name: a, telemetry: {promqlServer: {}}}, {name: b, telemetry: {promql: {monitorsFrom: [gpu], series: [up]}}}]",
			want:     "recipe.yaml:2: b reads series of gpu, whose namespace the recipe does not have, so a would not collect them",
			mended:   []string{"--runtime-metrics-namespace", "gpu"},
		},
		{
			recipe: "componentRefs: [{name: gpu-operator, " + someChart + "}, {name: nvidia-dra-driver-gpu, " + someChart + "}]", registry: wildcard,
			want:  "--dra-eviction-node-label: the DRA plugin would not be evicted, since only a recipe of aicr.run gets the label",
			flags: []string{"--dra-eviction-node-label", "a=b"},
		},
	} {
		w := newWorkspace(t, fixture.Files{"recipe.yaml": c.recipe, "registry.yaml": c.registry})
		assert.Equal(t, []string{c.want}, said("error", w.exits(2, bundleArgs(c.flags...)...)))
		w.bundle(c.mended...)
	}
}

func TestAChartIsVendoredWholeAndAsItAsks(t *testing.T) {
	t.Parallel()
	for want, files := range map[string]fixture.Files{
		"recipe.yaml:1: the chart of a would lack chart/templates/shared, which is a Git submodule": {
			".gitmodules": "[submodule \"a\"]\n\tpath = chart/templates/shared\n[submodule \"b\"]\n\tpath = chart/docs\n",
		},
		"recipe.yaml:1: a: charts/db is db 1.0.0, but Chart.yaml asks for ^2": {"chart/charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}"},
	} {
		git := t.TempDir()
		fixture.Commit(t, git, merged(files, fixture.Files{"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db, version: ^2}]}"}))
		fixture.Git(t, git, "tag", "v1")
		w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, source: 'https://git.example.com/a.git', tag: v1, path: chart}]"})
		assert.Equal(t, []string{want}, said("error", w.exits(2, bundleArgs("--vendor-charts", "--chart-mirror=https://git.example.com/a.git=file://"+git)...)))
	}
}
