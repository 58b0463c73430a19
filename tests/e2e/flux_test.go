//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// TestFlux has Flux's CLI build a bundle as the controller would, and the API
// server take the result under Flux's CRDs. It needs no controller.
func TestFlux(t *testing.T) {
	t.Parallel()
	cluster, s := lab.StartCluster(t), newStack(t, false)
	shell := cluster.Shell(t)
	apply := func(objects lab.Objects) {
		var documents []string
		for _, key := range objects.Keys() {
			documents = append(documents, toYAML(t, objects[key].Object))
		}
		// Strict validation refuses a field that the CRDs lack.
		shell.Reading(strings.Join(documents, "---\n")).Run(t, "kubectl", "apply", "--server-side", "--validate=strict", "--filename=-")
	}
	cluster.InstallFluxCRDs(t, "gitops")

	const text = "${COLOUR} ${UNSET:=x} $$"
	build := func(flags ...string) (objects lab.Objects, steps string) {
		steps = shell.Run(t, "aicr", append([]string{
			"bundle", "--deployer=flux", "--recipe=" + s.recipe, "--output=stacks/gpu", "--repo-path=stacks/gpu", "--flux-namespace=gitops",
			"--set-string=trainer:settings.colour=" + text,
		}, flags...)...)
		fixture.Files{"kustomization.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: stack, namespace: gitops}
spec: {interval: 1m, prune: true, path: ./stacks/gpu, sourceRef: {kind: GitRepository, name: gitops}, postBuild: {substitute: {COLOUR: red}}}
`}.Write(t, filepath.Join(shell.Dir, "flux"))
		return lab.ParseObjects(t, shell.Run(t, "flux", "build", "kustomization", "stack", "--namespace=gitops", "--path=stacks/gpu",
			"--kustomization-file=flux/kustomization.yaml", "--dry-run")), steps
	}
	built, _ := build()
	apply(built)
	live := cluster.Objects(t)
	assert.Subset(t, live.Keys(), built.Keys())
	assert.Contains(t, built.Keys(), "CustomResourceDefinition rules.example.com", "it must be there before its release")
	assert.Len(t, live.OfKind("HelmRelease"), len(stackReleases()))
	for i, name := range stackReleases()[1:] {
		annotation := func(release, name string) any {
			return live.Field(t, "HelmRelease gitops/"+release, lab.Annotation("aicr-bundler.github.io/"+name)...)
		}
		assert.Contains(t, toYAML(t, live.Field(t, "HelmRelease gitops/"+name, "spec", "dependsOn")), "- name: "+stackReleases()[i]+"\n")
		assert.NotEmpty(t, annotation(name, "after"))
		assert.Equal(t, annotation(stackReleases()[i], "state"), annotation(name, "after"))
	}
	assert.Equal(t, text, fluxSettings(t, live, "trainer")["colour"])
	assert.Equal(t, map[string]any{"colour": "blue", "shape": nil}, fluxSettings(t, live, "operator"))

	// New values change their HelmRelease and that of the manifest which prints them, and no other.
	built, _ = build("--set=operator:settings.colour=pink")
	apply(built)
	live = cluster.Objects(t)
	assert.Equal(t, []string{"HelmRelease gitops/operator", "HelmRelease gitops/operator-post"},
		live.OfKind("HelmRelease").Where(func(o *unstructured.Unstructured) bool { return o.GetGeneration() > 1 }).Keys())
	assert.Equal(t, "pink", fluxSettings(t, live, "operator")["colour"])

	// The other settings, and the commands that the user is given.
	built, steps := build("--drop=set", "--parallel", "--vendor-charts", "--repo=https://git.example.com/gitops.git", "--revision=release")
	apply(built)
	var commands int
	for line := range strings.Lines(steps) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "flux create") {
			commands++
			shell.Reading(shell.Run(t, "bash", "-c", line+" --export")).Run(t, "kubectl", "apply", "--dry-run=server", "--filename=-")
		}
	}
	assert.Equal(t, 2, commands)
}

// fluxSettings returns the settings among the values that a HelmRelease refers to.
func fluxSettings(t *testing.T, live lab.Objects, release string) map[string]any {
	t.Helper()
	var references []struct{ Kind, Name string }
	require.NoError(t, yaml.Unmarshal([]byte(toYAML(t, live.Field(t, "HelmRelease gitops/"+release, "spec", "valuesFrom"))), &references))
	require.Len(t, references, 1)
	text, _ := live.Field(t, references[0].Kind+" gitops/"+references[0].Name, "data", "values.yaml").(string)
	var parsed struct{ Settings map[string]any }
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed.Settings
}
