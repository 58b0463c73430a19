package tests

import (
	"maps"
	"net/http"
	"net/http/httptest"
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
				return isRecord || folders[name] == text || strings.HasPrefix(name, "flux-charts/")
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

func TestOnlyArgoCDWritesAnArtifact(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the registry was asked") }))
	defer registry.Close()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: apps, source: 'https://charts.example.com', version: 1.0.0}]"})
	for _, deployer := range []string{"flux", "helmfile", "helm", "argocd-terraform"} {
		for _, output := range []string{"oci://" + registry.Listener.Addr().String() + "/stack:v1", "oci-layout:layout"} {
			assert.Equal(t, "error: --output: this deployer cannot read a bundle from a registry\n  fix: name a folder, or use --deployer argocd\n",
				w.exits(2, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", output, "--plain-http").stderr, "%s to %s", deployer, output)
		}
	}
	assert.NoDirExists(t, w.path("layout"))
}

func TestFluxKeepsItsRepositoryApartFromAChartsTagInIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: apps, source: '" + repoURL + "', path: charts/web, tag: prod}]"})
	w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle", "--repo", repoURL, "--repo-path", "prod")
	refs := map[any]any{}
	for _, source := range parseAll(t, readFile(t, w.path("bundle/sources.yaml"))) {
		refs[dig(source, "metadata", "name")] = dig(source, "spec", "ref")
	}
	assert.ElementsMatch(t, []any{object{"branch": "main"}, object{"tag": "prod"}}, slices.Collect(maps.Values(refs)))
	chart := parseAll(t, readFile(t, w.path("bundle/001-web/helmrelease.yaml")))[0]
	assert.Equal(t, object{"tag": "prod"}, refs[dig(chart, "spec", "sourceRef", "name")])
}

func TestOnlyArgoCDsUsersHearOfServerSideApply(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + "componentRefs: [{name: web, namespace: apps, rawManifestFiles: [widget.yaml]}]",
		"widget.yaml": "{apiVersion: example.com/v1, kind: Widget, metadata: {name: first}, spec: {size: null}}",
	})
	note := []string{"web has a null in a custom resource, which server-side apply refuses, so Argo CD is not asked to use that"}
	for deployer, want := range map[string][]string{"argocd": note, "argocd-terraform": note, "helm": nil, "helmfile": nil, "flux": nil} {
		assert.Equal(t, want, said("note", w.exits(0, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", deployer)), deployer)
	}
}
