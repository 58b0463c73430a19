package tests

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// serve returns the URL of a loopback server that ends with the test.
func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveCharts(t *testing.T, charts ...fixture.Chart) (*fixture.Repository, string) {
	t.Helper()
	repository := &fixture.Repository{}
	repository.Add(charts...)
	return repository, serve(t, repository)
}

// serveRegistry returns the source, for --plain-http, of a registry that has the charts.
func serveRegistry(t *testing.T, charts ...fixture.Chart) string {
	t.Helper()
	registry := fixture.NewRegistry()
	registry.Push(t, "charts", charts...)
	return asOCI(serve(t, registry))
}

func asOCI(url string) string { return "oci://" + url[strings.Index(url, "//")+2:] + "/charts" }

// referenceArgs returns the flags that send a reference recipe to mirror, and
// leave out the components whose charts the reference data lacks.
func referenceArgs(t *testing.T, recipeText, mirror string, charts []fixture.Chart) []string {
	t.Helper()
	args := []string{"--data", fixture.Shared(t, "aicr", "data"), "--plain-http"}
	for _, ref := range parse(t, recipeText)["componentRefs"].([]any) {
		source := dig(ref, "source").(string)
		if slices.ContainsFunc(charts, func(c fixture.Chart) bool { return c.Name == dig(ref, "chart") }) {
			args = append(args, "--chart-mirror", source+"="+mirror)
		} else if source != "" {
			args = append(args, "--set", dig(ref, "name").(string)+":enabled=false")
		}
	}
	return args
}

func TestRealChartsRenderTheSameWhenVendored(t *testing.T) {
	t.Parallel()
	charts := fixture.SharedCharts(t)
	_, repository := serveCharts(t, charts...)
	registry := serveRegistry(t, charts...)

	// One recipe takes each chart from the first reference recipe that has it.
	refs := map[any]any{"node-feature-discovery": object{"name": "nfd", "namespace": "nfd", "chart": "node-feature-discovery", "source": "https://charts.example.com", "version": "0.18.2"}}
	for _, file := range slices.Backward(referenceRecipes(t)) {
		for _, ref := range parse(t, readFile(t, file))["componentRefs"].([]any) {
			delete(ref.(object), "dependencyRefs")
			refs[dig(ref, "chart")] = ref
		}
	}
	var components []any
	for _, chart := range charts {
		components = append(components, refs[chart.Name])
	}
	text, err := json.Marshal(object{"componentRefs": components})
	require.NoError(t, err)

	w, viaOCI := newWorkspace(t, fixture.Files{"recipe.yaml": string(text)}), newWorkspace(t, fixture.Files{"recipe.yaml": string(text)})
	w.bundle(append(referenceArgs(t, string(text), repository, charts), "--vendor-charts")...)
	viaOCI.bundle(append(referenceArgs(t, string(text), registry, charts), "--vendor-charts")...)
	files := w.read("bundle")
	require.Equal(t, files, viaOCI.read("bundle"), "the source makes no difference")

	var serverSide []string
	for _, chart := range charts {
		name, namespace := dig(refs[chart.Name], "name").(string), dig(refs[chart.Name], "namespace").(string)
		dirs, err := filepath.Glob(w.path("bundle/???-" + name))
		require.NoError(t, err)
		dir := filepath.Base(dirs[0])
		values := files[path.Join(dir, "bundle-values.yaml")]
		want := helmTemplate(t, loadArchive(t, chart), name, namespace, values)
		require.NotEmpty(t, want)
		assert.Equal(t, want, helmTemplate(t, loadFolder(t, dirs[0]), name, namespace, values), chart.Name)
		if slices.Contains(dig(parse(t, files[dir+"/application.yaml"]), "spec", "syncPolicy", "syncOptions").([]any), any("ServerSideApply=true")) {
			serverSide = append(serverSide, chart.Name)
		}
	}
	assert.Equal(t, []string{"kube-prometheus-stack", "kubeflow-trainer"}, serverSide)
}

// The reference recipes go into one site, so that what they share is rendered once.
func TestVerifyFindsNoFalseErrorInTheReferenceRecipes(t *testing.T) {
	t.Parallel()
	charts := fixture.SharedCharts(t)
	_, mirror := serveCharts(t, charts...)
	args := []string{"bundle", "--site", "site.yaml", "--repo", repoURL, "-o", "site", "--data", fixture.Shared(t, "aicr", "data")}
	var clusters []object
	for i, file := range referenceRecipes(t) {
		cluster := object{"name": "c" + strconv.Itoa(i), "recipe": file, "destination": object{"name": strings.TrimSuffix(filepath.Base(file), ".yaml")}}
		disabled := []string{}
		for flag := range slices.Chunk(referenceArgs(t, readFile(t, file), mirror, charts)[3:], 2) {
			if flag[0] == "--set" {
				disabled = append(disabled, strings.TrimSuffix(flag[1], ":enabled=false"))
			} else {
				args = append(args, flag...)
			}
		}
		cluster["disable"], clusters = disabled, append(clusters, cluster)
	}
	text, err := json.Marshal(object{"clusters": clusters})
	require.NoError(t, err)
	w := newWorkspace(t, fixture.Files{"site.yaml": string(text)})
	w.exits(0, args...)

	var errors []string
	changedByHelm4 := map[string]bool{}
	for _, finding := range findingsOf(t, w.try("verify", "site", "--format", "json")) {
		if finding.Severity == "error" || finding.Rule == "not-checked" {
			errors = append(errors, finding.Cluster+" "+finding.Rule+": "+finding.Message)
		} else if finding.Rule == "helm-4-differs" {
			changedByHelm4[path.Base(finding.File)] = true
		}
	}
	assert.Empty(t, errors)
	assert.Equal(t, map[string]bool{"cleanup-webhook-job.yaml": true}, changedByHelm4, "that script of skyhook-operator ends in a blank")
}

func TestGPUStackExampleWorksWithTheRealCharts(t *testing.T) {
	t.Parallel()
	_, mirror := serveCharts(t, fixture.SharedCharts(t)...)
	w := newWorkspace(t, fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "gpu-stack")))
	w.bundle("--chart-mirror", "https://charts.jetstack.io="+mirror, "--chart-mirror", "https://helm.ngc.nvidia.com="+mirror)
	assert.Empty(t, findingsOf(t, w.exits(0, "verify", "bundle", "--strict", "--format", "json")))
	assert.Subset(t, strings.Fields(w.exits(0, "images", "bundle", "--format", "plain", "--node-os", "ubuntu24.04").stdout), []string{
		"nvcr.io/nvidia/driver:580.105.08-ubuntu24.04", "nvcr.io/nvidia/gpu-operator:v25.10.1", "quay.io/jetstack/cert-manager-acmesolver:v1.17.2",
		"nvcr.io/nvidia/cuda:12.8.1-base-ubuntu24.04",
	})
}
