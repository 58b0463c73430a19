//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// releaser is where one scenario runs deploy.sh or helmfile apply: a namespace of its own in a shared cluster.
type releaser struct {
	helmBundle
	cluster             *lab.Cluster
	deployer, namespace string
}

// command generates the bundle, and returns what deploys it.
func (r releaser) command(t *testing.T, recipe string, flags ...string) []string {
	t.Helper()
	r.shell.Run(t, "aicr", append([]string{"bundle", "--deployer=" + r.deployer, "--recipe=" + recipe, "--output=" + r.dir}, flags...)...)
	if r.deployer == "helm" {
		return []string{r.script("deploy.sh"), "--retries=0"}
	}
	return []string{"helmfile", "--file=" + r.script("helmfile.yaml"), "apply"}
}

func (r releaser) apply(t *testing.T, recipe string, flags ...string) {
	t.Helper()
	r.shell.Run(t, "env", r.command(t, recipe, flags...)...)
}

// TestReleaseSteps covers what deploy.sh and helmfile's hooks do around a release.
func TestReleaseSteps(t *testing.T) {
	t.Parallel()
	cluster := lab.StartBareCluster(t)
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		for _, deployer := range []string{"helm", "helmfile"} {
			for name, scenario := range map[string]func(*testing.T, releaser){
				"upgrade": upgradesCRDs, "others": leavesOthersCRDs, "labels": labelsNamespace, "kubectl": missesKubectlEarly, "version": keepsResourceInNewVersion,
			} {
				name = string(helm) + "-" + deployer + "-" + name
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					scenario(t, releaser{helmBundle: newHelmfileBundle(t, cluster, helm).helmBundle, cluster: cluster, deployer: deployer, namespace: name})
				})
			}
		}
	}
}

// kindFor returns a kind that no scenario in another namespace has.
func kindFor(namespace, name string) string {
	return "K" + strings.ReplaceAll(namespace, "-", "") + name
}

// describeCRD returns the description of a kind's CRD, or "" if there is none.
func describeCRD(t *testing.T, cluster *lab.Cluster, kind string) string {
	t.Helper()
	return cluster.Kubectl(t, "get", "crd", strings.ToLower(kind)+"s.example.com", "--ignore-not-found", "--output=jsonpath={..openAPIV3Schema.description}")
}

// upgradesCRDs gives a chart from each kind of source a field and a kind that the server would not know.
func upgradesCRDs(t *testing.T, r releaser) {
	t.Helper()
	shapes := []string{"repository", "oci", "git", "local"}
	filesOf := func(shape string, isNew bool) fixture.Files {
		kind := kindFor(r.namespace, shape)
		files := fixture.Files{
			"crds/crd.yaml":       "# Source: other/templates/crd.yaml\n" + strings.Replace(crd(kind, "Old."), ", x-kubernetes-preserve-unknown-fields: true", "", 1),
			"templates/main.yaml": "{apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: main}, spec: {}}",
		}
		if isNew {
			files["crds/crd.yaml"], files["crds/added.yaml"] = "# Source: other/templates/crd.yaml\n"+crd(kind, "New."), crd(kind+"added", "New.")
			if shape == "local" {
				files["crds/added.yaml"] += "          readOnly: true\n" // no CRD has this field
			}
			files["templates/main.yaml"] = strings.Replace(files["templates/main.yaml"], "spec: {}", "spec: {field: kept}", 1)
			files["templates/added.yaml"] = "{apiVersion: example.com/v1, kind: " + kind + "added, metadata: {name: added}}"
			files["templates/check.yaml"] = `{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "this needs the cluster" }}{{ end }}`
		}
		return files
	}
	recipe := func(version string, isNew bool) string {
		metadata := fixture.Files{"Chart.yaml": "apiVersion: v2\nname: chart\nversion: " + version + "\n"}
		if isNew {
			metadata["Chart.yaml"] += "kubeVersion: ~1.34.2-0\n"
		}
		git := lab.ServeGit(t, merged(metadata, filesOf("git", isNew)))
		return writeRecipe(t, under("chart", merged(metadata, filesOf("local", isNew))),
			component{Name: "repository", Namespace: r.namespace, Version: version, Source: lab.ServeHelm(t, fixture.NewChart(t, "repository", version, filesOf("repository", isNew))).URL},
			component{Name: "oci", Namespace: r.namespace, Version: version, Source: lab.ServeOCI(t, fixture.NewChart(t, "oci", version, filesOf("oci", isNew))).URL},
			component{Name: "git", Namespace: r.namespace, Source: git.URL, Path: ".", Tag: git.Head(t)},
			component{Name: "local", Namespace: r.namespace, Path: "chart"})
	}
	r.apply(t, recipe("1.0.0", false))
	r.apply(t, recipe("2.0.0", true))
	for _, shape := range shapes {
		resource := strings.ToLower(kindFor(r.namespace, shape))
		assert.Equal(t, "kept", r.cluster.Kubectl(t, "get", resource+"s/main", resource+"addeds/added", "--namespace="+r.namespace, "--output=jsonpath={..spec.field}"), shape)
	}
}

// keepsResourceInNewVersion upgrades manifests whose CRD gains a version to which its resource moves, beside a kind that is new.
func keepsResourceInNewVersion(t *testing.T, r releaser) {
	t.Helper()
	kind := kindFor(r.namespace, "")
	apply := func(text string) (uid string) {
		r.apply(t, writeRecipe(t, fixture.Files{"all.yaml": text}, component{Name: "own", Namespace: r.namespace, Manifests: []string{"all.yaml"}}))
		return r.cluster.Kubectl(t, "get", strings.ToLower(kind)+"s/main", "--namespace="+r.namespace, "--output=jsonpath={.metadata.uid}")
	}
	resource := func(version, kind string) string {
		return "---\n{apiVersion: example.com/" + version + ", kind: " + kind + ", metadata: {name: main}}\n"
	}
	const secondVersion = "    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n"
	first := apply(crd(kind, "Old.") + resource("v1", kind))
	assert.Equal(t, first, apply(crd(kind, "Old.")+secondVersion+resource("v2", kind)+"---\n"+crd(kind+"added", "New.")+resource("v1", kind+"added")))
	r.cluster.Kubectl(t, "get", strings.ToLower(kind)+"addeds/main", "--namespace="+r.namespace)
}

// leavesOthersCRDs installs vendored charts over CRDs that exist, and then changes nothing but their crds/.
func leavesOthersCRDs(t *testing.T, r releaser) {
	t.Helper()
	names := []string{"own", "packed", "off", "lent", "guest"}
	define := func(name, description string) string { return crd(kindFor(r.namespace, name), description) }
	for _, name := range names {
		r.cluster.Apply(t, define(name, "Theirs."))
	}
	apply := func(version, description string) (described []string) {
		files := func(name string) fixture.Files {
			return fixture.Files{"crds/crd.yaml": define(name, description), "templates/map.yaml": configMap(name, "text")}
		}
		owner := merged(files("own"), fixture.Files{"Chart.yaml": "apiVersion: v2\nname: owner\nversion: " + version + `
dependencies:
- {name: packed, version: 1.0.0}
- {name: 'off', version: 1.0.0, condition: wantsAll}
- {name: lent, version: 1.0.0, alias: borrowed}
`})
		for _, name := range []string{"packed", "off", "lent"} {
			chart := fixture.NewChart(t, name, "1.0.0", merged(files(name), fixture.Files{"Chart.yaml": "apiVersion: v2\nname: '" + name + "'\nversion: 1.0.0\n"}))
			owner["charts/"+chart.FileName()] = string(chart.Archive)
		}
		charts := lab.ServeHelm(t, fixture.NewChart(t, "owner", version, owner), fixture.NewChart(t, "guest", version, files("guest")))
		dir, common := t.TempDir(), fmt.Sprintf("namespace: %s, source: '%s', version: %s", r.namespace, charts.URL, version)
		fixture.Files{
			"recipe.yaml":   "componentRefs:\n- {name: owner, overrides: {wantsAll: false}, " + common + "}\n- {name: guest, ownsCRDs: false, " + common + "}\n",
			"registry.yaml": "components: [{name: owner, ownsCRDsExcludeSubcharts: [borrowed]}]",
		}.Write(t, dir)
		r.apply(t, filepath.Join(dir, "recipe.yaml"), "--vendor-charts")
		for _, name := range names {
			described = append(described, describeCRD(t, r.cluster, kindFor(r.namespace, name)))
		}
		return described
	}
	assert.Equal(t, []string{"Old.", "Old.", "Theirs.", "Theirs.", "Theirs."}, apply("1.0.0", "Old."))
	assert.Equal(t, []string{"New.", "New.", "Theirs.", "Theirs.", "Theirs."}, apply("2.0.0", "New."))
}

// writeLabelledRecipe is writeRecipe for one component whose namespace has labels, and a note.
func writeLabelledRecipe(t *testing.T, files fixture.Files, only component, labels values) string {
	t.Helper()
	recipe := writeRecipe(t, files)
	entry := struct {
		component
		ArgoCD values `json:"argocd"`
	}{only, values{"namespaceLabels": labels, "namespaceAnnotations": values{"note": "$(text)"}}}
	require.NoError(t, os.WriteFile(recipe, []byte(toYAML(t, values{"componentRefs": []any{entry}})), 0o600))
	return recipe
}

// labelsNamespace changes nothing but a namespace's labels, and keeps those of others.
func labelsNamespace(t *testing.T, r releaser) {
	t.Helper()
	apply := func(labels values) {
		r.apply(t, writeLabelledRecipe(t, fixture.Files{"map.yaml": configMap("app", "text")}, component{Name: "app", Namespace: r.namespace, Manifests: []string{"map.yaml"}}, labels))
	}
	metadata := func() string {
		return r.cluster.Kubectl(t, "get", "namespace", r.namespace, "--output=jsonpath={..labels.tier},{..labels.trial},{..labels.theirs},{..annotations.note}")
	}
	apply(values{"tier": "gold", "trial": "true"})
	assert.Equal(t, "gold,true,,$(text)", metadata())
	r.cluster.Kubectl(t, "label", "namespace", r.namespace, "theirs=kept")
	apply(values{"tier": "silver"})
	assert.Equal(t, "silver,,kept,$(text)", metadata())
	manifest := r.shell.Run(t, "helm", "get", "manifest", "app", "--namespace="+r.namespace)
	assert.Len(t, lab.ParseObjects(t, manifest), 1, "the release holds only its ConfigMap")
}

// missesKubectlEarly stops before the first release if the last needs kubectl, and does without it otherwise.
func missesKubectlEarly(t *testing.T, r releaser) {
	t.Helper()
	bin := t.TempDir()
	for _, dir := range filepath.SplitList(strings.TrimSpace(r.shell.Run(t, "printenv", "PATH"))) {
		programs, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, program := range slices.DeleteFunc(programs, func(name string) bool { return filepath.Base(name) == "kubectl" }) {
			if err := os.Symlink(program, filepath.Join(bin, filepath.Base(program))); !os.IsExist(err) {
				require.NoError(t, err)
			}
		}
	}
	charts := lab.ServeHelm(t,
		fixture.NewChart(t, "first", "1.0.0", fixture.Files{"templates/map.yaml": configMap("first", "text")}),
		fixture.NewChart(t, "last", "1.0.0", fixture.Files{"crds/crd.yaml": crd(kindFor(r.namespace, ""), "New.")}))
	first := component{Name: "first", Namespace: r.namespace, Source: charts.URL, Version: "1.0.0"}
	last := component{Name: "last", Namespace: r.namespace, Source: charts.URL, Version: "1.0.0"}

	result := r.shell.Try(t, "env", append([]string{"PATH=" + bin}, r.command(t, writeRecipe(t, nil, first, last))...)...)
	assert.Equal(t, 1, result.ExitCode)
	assert.Contains(t, result.Stderr, "error: 002-last needs kubectl for its chart's CRDs, but kubectl is not on the PATH; install it")
	assert.Empty(t, r.releases(t, r.namespace))

	r.shell.Run(t, "env", append([]string{"PATH=" + bin}, r.command(t, writeRecipe(t, nil, first))...)...)
	assert.Equal(t, map[string]string{"first": "deployed"}, r.releases(t, r.namespace))
}
