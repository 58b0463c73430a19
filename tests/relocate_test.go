package tests

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const everyImage = "--image-mirror=*=mirror.example.com/all"

func (w *workspace) images(dir string, more ...string) []string {
	w.t.Helper()
	return strings.Fields(w.exits(0, append([]string{"images", dir, "--format=plain"}, more...)...).stdout)
}

func podWith(images ...string) string {
	text := "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  containers:\n"
	for i, image := range images {
		text += "  - name: c" + strings.Repeat("c", i) + "\n    image: " + image + "\n"
	}
	return text
}

func localChart(values, template string) fixture.Files {
	return fixture.Files{
		"recipe.yaml":      "componentRefs: [{name: app, namespace: app, type: Helm, path: chart}]",
		"chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "chart/values.yaml": values, "chart/templates/pod.yaml": template,
	}
}

func TestRealStackIsRelocatedWithNoHelp(t *testing.T) {
	t.Parallel()
	charts := fixture.SharedCharts(t)
	_, repository := serveCharts(t, charts...)
	recipe := readFile(t, fixture.Shared(t, "aicr", "recipes", "h100-eks-ubuntu-training-kubeflow.yaml"))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": recipe})
	args := referenceArgs(t, recipe, repository, charts)
	w.bundle(args...)
	sources := w.images("bundle", "--node-os=ubuntu24.04")
	require.Greater(t, len(sources), 50)

	w.bundle(append(args, everyImage)...)
	var want []string
	for _, source := range sources {
		if host, _, _ := strings.Cut(source, "/"); !strings.Contains(host, ".") {
			source = "docker.io/" + source
		}
		want = append(want, "mirror.example.com/all/"+source)
	}
	assert.ElementsMatch(t, want, w.images("bundle"))
	assert.Contains(t, want, "mirror.example.com/all/nvcr.io/nvidia/driver:580.105.08-ubuntu24.04")

	// This search knows nothing of how aicr finds images.
	public := regexp.MustCompile(`(?m)[\s"'=](nvcr\.io|quay\.io|ghcr\.io|docker\.io|registry\.k8s\.io|public\.ecr\.aws|\d+\.dkr\.ecr\.[\w.-]+)(/\S*|"?$)`)
	passedOver := regexp.MustCompile(`\nkind: CustomResourceDefinition\n|helm.sh/hook"?: "?test`)
	for document := range strings.SplitSeq(w.exits(0, "render", "bundle").stdout, "\n---\n") {
		if !passedOver.MatchString(document) {
			assert.Empty(t, public.FindAllString(document, -1))
		}
	}
}

func TestRelocationSetsOnlyTheValuesThatMakeImages(t *testing.T) {
	t.Parallel()
	const mirror = "mirror.example.com/all/"
	files := localChart(`
split: {registry: docker.io, repository: org/split}
short: {image: busybox, name: busybox}
blank: {registry: ""}
unused: {image: "r.example.com/listed:1"}
sidecars: [{name: a, image: "r.example.com/listed:1"}, {name: b, image: "mirror.example.com/all/there:1"}]
`, podWith(`{{ .Values.split.registry }}/{{ .Values.split.repository }}:1`, `{{ .Values.short.image }}`, `{{ .Values.blank.registry | default "r.example.com" }}/blank:1`)+
		"    args: [{{ .Values.argument | quote }}, {{ .Values.short.name }}]\n  initContainers: {{ toJson .Values.sidecars }}\n")
	files["chart/Chart.yaml"] += "dependencies: [{name: sub, version: 1.0.0, alias: inner}]\n"
	files["chart/charts/sub/Chart.yaml"], files["chart/charts/sub/values.yaml"] = "apiVersion: v2\nname: sub\nversion: 1.0.0\n", "image: r.example.com:5000/sub:1"
	files["chart/charts/sub/templates/pod.yaml"] = strings.Replace(podWith("{{ .Values.image }}"), "name: app", "name: sub", 1)
	w := newWorkspace(t, files)
	const argument = "--set=app:argument=--helper=r.example.com/helper:1"
	w.bundle(everyImage, argument)

	bundle := w.read("bundle")
	assert.Equal(t, object{
		"split": object{"registry": mirror + "docker.io"}, "short": object{"image": mirror + "docker.io/library/busybox"},
		"blank": object{"registry": mirror + "r.example.com"}, "inner": object{"image": mirror + "r.example.com-5000/sub:1"},
		"argument": "--helper=" + mirror + "r.example.com/helper:1",
		"sidecars": []any{object{"name": "a", "image": mirror + "r.example.com/listed:1"}, object{"name": "b", "image": mirror + "there:1"}},
	}, parse(t, bundle["001-app/bundle-values.yaml"]))
	assert.Equal(t, files["chart/values.yaml"], bundle["001-app/values.yaml"])
	assert.Contains(t, parse(t, bundle["provenance.yaml"])["images"], object{"image": mirror + "docker.io/library/busybox", "source": "docker.io/library/busybox"})
	assert.Regexp(t, "^1. --set.*\n +--helper=r.example.com/helper:1\n2. image mirror \\(--image-mirror\\)  <- wins\n +--helper="+mirror+"r.example.com/helper:1\n$",
		w.exits(0, "explain", "app:argument", "-r", "recipe.yaml", everyImage, argument).stdout)
}

func TestAnImageOutsideTheMirrorIsAnError(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, localChart("name: org/b", podWith("r.example.com/fixed:1", "r.example.com/{{ .Values.name }}:1")))
	refusal := w.exits(2, bundleArgs(everyImage)...).stderr
	assert.Contains(t, refusal, "app: Pod app at spec.containers[0].image: r.example.com/fixed:1 is still outside the mirror\n  fix: no value was found")
	assert.Contains(t, refusal, "r.example.com/org/b:1 is still outside the mirror\n  fix: it is made from name:")
	assert.NoDirExists(t, w.path("bundle"))

	w.write(localChart("registry: r.example.com", podWith("{{ .Values.registry }}/a:1", "{{ .Values.registry }}/b:1")))
	assert.Contains(t, w.exits(2, bundleArgs("--image-mirror=r.example.com/a=mirror.example.com/a")...).stderr,
		"r.example.com/b:1 would become mirror.example.com/b:1, and not r.example.com/b:1\n  fix: it is made from registry:")

	w.write(localChart("image: r.example.com/a:1", podWith(`{{ .Values.image }}{{ if ne .Values.image "r.example.com/a:1" }}{{ fail "set allowOthers" }}{{ end }}`)))
	assert.Regexp(t, "does not render with the mirror in image: .*set allowOthers", w.exits(2, bundleArgs(everyImage)...).stderr)

	w.write(localChart("{a: a.example.com/x:1, b: b.example.com/x:1}", podWith("{{ .Values.a }}", "{{ .Values.b }}")))
	assert.Contains(t, w.bundle("--image-mirror=a.example.com=m.example.com").stderr, "warning: app: b.example.com/x:1 stays where it is")
	assert.Contains(t, w.exits(2, bundleArgs("--image-mirror=a.example.com=m.example.com", "--image-mirror=b.example.com=m.example.com")...).stderr, "would both be m.example.com/x")
}

func TestEachClusterHasItsOwnMirror(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"pod.yaml":    podWith("nginx:1") + "---\napiVersion: nvidia.com/v1\nkind: ClusterPolicy\nmetadata: {name: gpu}\nspec: {driver: {repository: nvcr.io/nvidia, image: driver, version: '580'}}\n",
		"recipe.yaml": "criteria: {os: ubuntu}\ncomponentRefs: [{name: app, namespace: app, rawManifestFiles: [pod.yaml]}]",
		"site.yaml": `clusters:
- {name: east, recipe: recipe.yaml, destination: {name: east}}
- {name: west, recipe: recipe.yaml, destination: {name: west}, imageMirrors: ["*=west.example.com"]}`,
	})
	w.exits(0, "bundle", "--site=site.yaml", "--repo", repoURL, "-o", "site", "--image-mirror=*=east.example.com", "--save-config")
	w.exits(0, "bundle", "--check")
	var want []string
	for _, host := range []string{"east", "west"} {
		for _, image := range []string{"docker.io/library/nginx:1", "nvcr.io/nvidia/driver:580-ubuntu22.04", "nvcr.io/nvidia/driver:580-ubuntu24.04"} {
			want = append(want, host+".example.com/"+image)
		}
	}
	assert.Equal(t, want, w.images("site"))
	assert.Contains(t, w.images("site", "--node-os=rhel9.4"), "west.example.com/nvcr.io/nvidia/driver:580-rhel9.4")

	w.bundle()
	listed := w.exits(0, "images", "bundle", "--format=plain")
	assert.Equal(t, "nginx:1\n", listed.stdout)
	assert.Contains(t, listed.stderr, `ClusterPolicy app/gpu: the image "nvcr.io/nvidia/driver:580" at spec.driver.image is not listed`)
}

func TestOnlyAllowedRegistriesPass(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, localChart("", podWith("m.example.com/team/a:1", "m.example.com/teammate/b:1", "nginx:1")))
	w.bundle()
	var report struct {
		Findings []struct{ Rule, Field string }
	}
	require.NoError(t, json.Unmarshal([]byte(w.exits(1, "verify", "bundle", "--format=json", "--allowed-registry=m.example.com/team").stdout), &report))
	assert.Equal(t, []struct{ Rule, Field string }{{"image-registry", "spec.containers[1].image"}, {"image-registry", "spec.containers[2].image"}}, report.Findings)
	w.exits(0, "verify", "bundle", "--allowed-registry=m.example.com/", "--allowed-registry=docker.io/library")
	w.exits(2, "verify", "bundle", "--allowed-registry=https://m.example.com")
}
