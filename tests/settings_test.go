package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestAICRsSettingsFilesMeanWhatTheirFlagsDo(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob(fixture.Shared(t, "aicr", "current", "examples") + "/config-*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		text := readFile(t, name)
		require.NoError(t, printedSchema(t, "config").Validate(parse(t, text)))
		w := newWorkspace(t, fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "gpu-stack")))
		w.write(fixture.Files{"config.yaml": text})
		w.exits(0, "bundle", "--config", "config.yaml", "-d", "argocd")
		w.exits(0, strings.Fields(`bundle -r recipe.yaml -d argocd -o flags --system-node-selector nodeGroup=system-worker --accelerated-node-selector nodeGroup=gpu-worker
			--system-node-toleration dedicated=system-workload:NoSchedule,dedicated=system-workload:NoExecute
			--accelerated-node-toleration dedicated=worker-workload:NoSchedule,dedicated=worker-workload:NoExecute,nvidia.com/gpu=present:NoSchedule`)...)
		assert.Equal(t, w.read("flags"), w.read("bundle"))
	}
}

func TestTheSchemaOfTheSettingsAgreesWithTheReader(t *testing.T) {
	t.Parallel()
	schema, w := printedSchema(t, "config"), newWorkspace(t, nil)
	w.exits(0, "init")
	require.NoError(t, schema.Validate(parse(t, readFile(t, w.path("aicr.yaml")))))
	for bundle, isSound := range map[string]bool{
		"{deployment: {set: 'cert-manager:a=1', argocd: {syncRetry: {limit: 3}}}, x-note: 1}": true,
		"{attestation: {enabled: false, rekorURL: a}, deployment: {dynamic: []}}":             true,
		"{deployment: {deplyer: argocd}}":                                                     false,
		"{deployment: {vendorCharts: 1}}":                                                     false,
		"{deployment: {set: [{a: b}]}}":                                                       false,
		"{scheduling: {nodes: many}}":                                                         false,
		"{scheduling: {workloadSelector: {a: [b]}}}":                                          false,
		"{output: bundle}":                                                                    false,
	} {
		w.stdin = "spec: {snapshot: {any: thing}, bundle: " + bundle + "}"
		assert.Equal(t, isSound, schema.Validate(parse(t, w.stdin)) == nil, bundle)
		assert.Equal(t, isSound, w.try("explain", "cert-manager:a", "--config", "-", "-r", "recipe.yaml").code == 0, bundle)
	}
}

func TestAICRsOtherFlagsAreRefusedByName(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, nil)
	for flag := range strings.FieldsSeq("dynamic split external-only terraform-child-module image-refs insecure-tls attest signing-key kubeconfig") {
		assert.Regexp(t, `^error: --`+flag+` is not supported\n  fix: .{30,}\n$`, w.exits(2, "bundle", "--"+flag).stderr)
	}
}

func TestSavingKeepsAFileAsItWasSaved(t *testing.T) {
	t.Parallel()
	const input = "spec:\n  bundle:\n    input:\n      recipe: recipe.yaml\n"
	for before, after := range map[string]string{
		"# To do.\n": "# To do.\nkind: AICRConfig\napiVersion: aicr.run/v1beta1\n" + input + "    output:\n      target: out\n",
		"\ufeff" + strings.ReplaceAll("# Ours.\n"+input, "\n", "\r\n"):          "\ufeff" + strings.ReplaceAll("# Ours.\n"+input+"    output:\n      target: out\n", "\n", "\r\n"),
		strings.ReplaceAll("# Ours.\n"+input, "\n", "\r"):                       strings.ReplaceAll("# Ours.\n"+input+"    output:\n      target: out\n", "\n", "\r"),
		"# Above.\n---\n# Below.\n" + input + "    output: # empty\n":           "# Above.\n# Below.\n" + input + "    output: # empty\n      target: out\n",
		"x-in: &in {recipe: recipe.yaml}\nspec: {bundle: {input: {<<: *in}}}\n": "x-in: &in {recipe: recipe.yaml}\nspec: {bundle: {input: {<<: *in}, output: {target: out}}}\n",
	} {
		w := newWorkspace(t, fixture.Files{"aicr.yaml": before, "recipe.yaml": twoCharts})
		w.exits(0, "bundle", "-r", "recipe.yaml", "-o", "out", "--save-config")
		assert.Equal(t, after, readFile(t, w.path("aicr.yaml")))
	}
}
