package tests

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/recipe"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestTodaysCatalogueBundles(t *testing.T) {
	t.Parallel()
	data := fixture.Shared(t, "aicr", "current", "data")
	for _, c := range []struct {
		overlay, profile string
		devicePlugin     any
	}{
		{"aks-ubuntu", "gpuStack=azure-managed", nil},
		{"a100-aks-ubuntu-training-kubeflow", "gpuStack=operator-managed", nil},
		{"gke-cos", "gpuStack=gke-default", false},
		{"gke-cos", "gpuStack=driver-installer", true},
	} {
		t.Run(c.overlay, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, nil)
			w.exits(0, "recipe", "--data", data, "--overlay", c.overlay, "--profile", c.profile, "-o", "recipe.yaml")
			// On AKS the registry refuses the default, which tolerates every taint.
			const toleration = "--accelerated-node-toleration=nvidia.com/gpu:NoSchedule"
			warnings := said("warning", w.bundle("--data", data, toleration))
			assert.LessOrEqual(t, len(warnings), 5, warnings)
			assert.NotContains(t, strings.Join(warnings, "\n"), "is unknown")
			stepwise := valuesByFolder(w)
			if c.devicePlugin != nil {
				assert.Equal(t, c.devicePlugin, dig(stepwise["gpu-operator"], "devicePlugin", "enabled"))
				assert.Contains(t, folderOrder(w), "gpu-operator-pre")
			}
			w.exits(0, "bundle", "-r", filepath.Join(data, "overlays", c.overlay+".yaml"), "--data", data, "--profile", c.profile, toleration, "-d", "argocd", "--repo", repoURL, "-o", "bundle")
			assert.Equal(t, stepwise, valuesByFolder(w))
		})
	}
}

func TestValuesAreThoseThatTodaysAICRWrote(t *testing.T) {
	t.Parallel()
	current := fixture.Shared(t, "aicr", "current")
	w := newWorkspace(t, fixture.Files{"recipe.yaml": laterGroup + `componentRefs:
- {name: gpu-operator, version: v26.7.2}
- {name: nvidia-dra-driver-gpu, valuesFile: components/nvidia-dra-driver-gpu/values.yaml, overrides: {controller: {affinity: {nodeAffinity: null}}}}`})
	w.bundle("--data", filepath.Join(current, "data"))
	want := readFile(t, filepath.Join(current, "examples", "expected-v1.2.0-eks", "nvidia-dra-driver-gpu.values.yaml"))
	assert.Equal(t, parse(t, want), valuesByFolder(w)["nvidia-dra-driver-gpu"])
}

func TestOrderIsTheOneThatTodaysAICRWrote(t *testing.T) {
	t.Parallel()
	name := fixture.Shared(t, "aicr", "current", "examples", "recipe-v1.2.0-h100-gke-cos-training-kubeflow.json")
	parsed, err := recipe.Parse(name, []byte(readFile(t, name)))
	require.NoError(t, err)
	want := parsed.DeploymentOrder
	parsed.DeploymentOrder = nil
	slices.Reverse(parsed.Components)
	ordered, err := parsed.Ordered()
	require.NoError(t, err)
	var got []string
	for _, component := range ordered {
		got = append(got, component.Name)
	}
	assert.Equal(t, want, got)
}

// writtenByAICR adds what AICR keeps at the top of a bundle, and puts all into the folder bundle.
func writtenByAICR(files fixture.Files) fixture.Files {
	files = merged(files, fixture.Files{
		"recipe.yaml":      laterGroup + "componentRefs: [{name: web, " + someChart + ", manifestFiles: [map.yaml]}]",
		"data/map.yaml":    configMap("map", "a: b"),
		"bundle-info.yaml": laterGroup + "kind: BundleInfo", "README.md": "A bundle.",
	})
	bundle := fixture.Files{}
	for name, text := range files {
		bundle["bundle/"+name] = text
		bundle["bundle/checksums.txt"] += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(text)), name)
	}
	return bundle
}

func TestAFolderOfTodaysAICRKeepsItsNames(t *testing.T) {
	t.Parallel()
	const header = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
	inputs := []string{"bundle", "-r", "bundle/recipe.yaml", "--data", "bundle/data", "-o", "bundle"}
	for _, prefix := range []string{"", "prod-"} {
		w := newWorkspace(t, writtenByAICR(fixture.Files{
			"app-of-apps.yaml":              header + "metadata: {name: nvidia-stack}",
			"001-web/application.yaml":      header + "metadata: {name: " + prefix + "web}\nspec: {sources: [{chart: web, helm: {valueFiles: [$values/001-web/values.yaml]}}, {ref: values}]}",
			"001-web/values.yaml":           "{}",
			"002-web-post/application.yaml": header + "metadata: {name: " + prefix + "web-post}\nspec: {source: {path: 002-web-post}}",
		}))
		args := slices.Concat(inputs, []string{"-d", "argocd", "--repo", repoURL, "--argocd-name-prefix=" + prefix})
		w.exits(0, args...)
		var names []any
		for _, folder := range folderOrder(w) {
			app := inFolders(w, "application.yaml")[folder]
			name, source := dig(app, "metadata", "name"), dig(app, "spec", "source")
			if sources, several := dig(app, "spec", "sources").([]any); several {
				source = sources[0]
			}
			names = append(names, name, cmp.Or(dig(source, "helm", "releaseName"), name))
		}
		assert.Equal(t, []any{prefix + "web", prefix + "web", prefix + "web-post", prefix + "web-post"}, names)
		assert.Equal(t, "nvidia-stack", dig(parse(t, w.read("bundle")["app-of-apps.yaml"]), "metadata", "name"))
		assert.NoFileExists(t, w.path("bundle/001-web/values.yaml"))
		// This needs the inputs to be there still, and the names to stay.
		w.exits(0, append(args, "--check")...)
	}

	w := newWorkspace(t, writtenByAICR(fixture.Files{"deploy.sh": "#!/bin/sh", "001-web/install.sh": "#!/bin/sh"}))
	w.exits(0, inputs...)
	assert.NoFileExists(t, w.path("bundle/001-web/install.sh"))
	assert.NotContains(t, w.read("bundle")["checksums.txt"], "recipe.yaml")
}

func TestReleaseNameAndCascadeOfOneComponent(t *testing.T) {
	t.Parallel()
	recipe := "componentRefs:\n- {name: db, releaseName: legacy, " + someChart + ", argocd: {cascadeDelete: false}}\n- {name: web, " + someChart + "}\n"
	w := newWorkspace(t, fixture.Files{"recipe.yaml": recipe})
	w.bundle("--argocd-cascade-delete")
	apps := inFolders(w, "application.yaml")
	assert.Equal(t, object{"name": "db", "namespace": "argocd", "annotations": object{"argocd.argoproj.io/sync-wave": "0"}}, apps["db"]["metadata"])
	assert.Equal(t, "legacy", dig(dig(apps["db"], "spec", "sources").([]any)[0], "helm", "releaseName"))
	assert.Len(t, dig(apps["web"], "metadata", "finalizers"), 1)

	w.write(fixture.Files{"recipe.yaml": strings.Replace(recipe, ", argocd: {cascadeDelete: false}", "", 1)})
	for deployer, pattern := range map[string]string{"helm": `RELEASE='?legacy\b`, "helmfile": `name: legacy\n`, "flux": `releaseName: legacy\n`, "argocd-terraform": `release_name += "legacy"`} {
		w.exits(0, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", deployer)
		assert.Regexp(t, pattern, strings.Join(slices.Collect(maps.Values(w.read(deployer))), ""), deployer)
	}

	w.write(fixture.Files{"recipe.yaml": recipe + "- {name: a, releaseName: web, " + someChart + "}\n- {name: b, releaseName: No_Good, " + someChart + "}\n" +
		"- {name: c, releaseName: legacy, " + strings.Replace(someChart, "apps", "other", 1) + "}"})
	assert.Equal(t, []string{"recipe.yaml:4: web already needs the release name web in that namespace", `recipe.yaml:5: Kubernetes refuses the name "No_Good"`},
		said("error", w.exits(2, bundleArgs()...)))
}
