package tests

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// forOneCluster leaves out the components of everyShape that only Argo CD can deploy.
func forOneCluster() []string {
	return []string{"--set", "elsewhere:enabled=false", "--set", "local:enabled=false"}
}

// The golden files hold what each deployer adds to the folders, which are those of every other.
func TestGoldenHelmfileAndFlux(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"helmfile": {"--plain-http"},
		"flux":     {"--plain-http", "--parallel", "--flux-namespace", "gitops", "--repo", repoURL, "--revision", "release", "--repo-path", "clusters/prod/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, kustomization, _ := everyShape(t)
			common := slices.Concat([]string{"bundle", "-r", "recipe.yaml"}, forOneCluster(), kustomization)
			w.exits(0, slices.Concat(common, []string{"-d", name, "-o", "bundle"}, flags)...)
			w.exits(0, slices.Concat(common, []string{"-d", "argocd-terraform", "-o", "folders"})...)
			files, folders := w.read("bundle"), w.read("folders")
			maps.DeleteFunc(files, func(name, text string) bool {
				isRecord := slices.Contains([]string{"checksums.txt", "provenance.yaml", "hooks.sh", ".gitignore", ".gitattributes"}, path.Base(name))
				return isRecord || folders[name] == text
			})
			assertGolden(t, name, files)
		})
	}
}

func TestFluxRefusesValuesPastAConfigMap(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": "componentRefs:\n- {name: web, namespace: apps, source: 'https://charts.example.com', version: 1.0.0, valuesFile: web.yaml}\n",
		"web.yaml":    "page: " + strings.Repeat("word ", 1<<18) + "\n",
	})
	assert.Equal(t, "error: recipe.yaml:2: the values of web are larger than the 1 MiB of the ConfigMap from which Flux reads them\n  fix: move the bulk into manifests\n",
		w.exits(2, "bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle").stderr)
}
