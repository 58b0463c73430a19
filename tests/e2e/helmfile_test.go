//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// helmfileBundle is a bundle for the helmfile deployer. helmfile and Helm are
// real. So is the helm-diff plugin, if AICR_E2E_HELM_PLUGINS names a folder that
// holds it; otherwise testdata/diff-plugin stands in.
type helmfileBundle struct{ helmBundle }

func newHelmfileBundle(t *testing.T, cluster *lab.Cluster, helm lab.Helm) helmfileBundle {
	t.Helper()
	plugins := os.Getenv("AICR_E2E_HELM_PLUGINS")
	if plugins == "" {
		plugins = t.TempDir()
		under("diff", testdata(t, "diff-plugin")).Write(t, plugins)
	}
	return helmfileBundle{helmBundle{dir: filepath.Join(t.TempDir(), "the bundle"), shell: cluster.Shell(t).Preferring(helm.Path()).With("HELM_PLUGINS=" + plugins)}}
}

func (b helmfileBundle) generate(t *testing.T, recipe string, flags ...string) {
	t.Helper()
	b.shell.Run(t, "aicr", append([]string{"bundle", "--deployer=helmfile", "--recipe=" + recipe, "--output=" + b.dir}, flags...)...)
}

func (b helmfileBundle) args(args ...string) []string {
	return append([]string{"--file=" + b.script("helmfile.yaml")}, args...)
}

func (b helmfileBundle) run(t *testing.T, args ...string) {
	t.Helper()
	b.shell.Run(t, "helmfile", b.args(args...)...)
}

// revisions tells, for each release in the cluster, how often it has been installed or upgraded.
func (b helmBundle) revisions(t *testing.T) map[string]string {
	t.Helper()
	var list []struct{ Name, Revision string }
	require.NoError(t, json.Unmarshal([]byte(b.shell.Run(t, "helm", "list", "--all-namespaces", "--output=json")), &list))
	revisions := map[string]string{}
	for _, release := range list {
		revisions[release.Name] = release.Revision
	}
	return revisions
}

// deployStackWithHelmfile takes an upstream stack through its whole life with Helm 3, and installs a vendored one in parallel with Helm 4.
func deployStackWithHelmfile(t *testing.T, s stack) (added lab.Objects) {
	t.Helper()
	cluster, helm, flags := lab.StartCluster(t), lab.Helm3, s.flags()
	if s.vendored {
		helm, flags = lab.Helm4, append(flags, "--parallel")
	}
	bundle := newHelmfileBundle(t, cluster, helm)
	bundle.generate(t, s.recipe, flags...)
	s.closeServersIfVendored()
	before := cluster.Objects(t)
	bundle.run(t, "apply")
	first := cluster.Objects(t)
	if s.vendored {
		return first.Since(before)
	}

	revisions := bundle.revisions(t)
	require.Len(t, revisions, len(stackReleases()))
	bundle.run(t, "apply")
	assert.Equal(t, revisions, bundle.revisions(t), "after a rerun")

	bundle.generate(t, s.recipe, append(flags, "--set=trainer:settings.colour=red")...)
	bundle.run(t, "apply")
	upgraded := cluster.Objects(t)
	revisions["trainer"] = "2"
	assert.Equal(t, revisions, bundle.revisions(t), "after an upgrade")
	assert.Equal(t, "red", upgraded.Field(t, "ConfigMap training/trainer", "data", "colour"))
	assert.Equal(t, first.Deployed().UIDs(), upgraded.Deployed().UIDs(), "after an upgrade")

	bundle.run(t, "destroy")
	assert.Equal(t, []string{
		"CustomResourceDefinition widgets.example.com",
		"Namespace alerts", "Namespace operator", "Namespace portal", "Namespace reports", "Namespace tenant", "Namespace training",
	}, cluster.Objects(t).Since(before).Deployed().Keys(), "after destroy")
	assert.Nil(t, cluster.Objects(t).Field(t, "Namespace tenant", "metadata", "deletionTimestamp"))
	return first.Since(before)
}

func TestHelmfile(t *testing.T) {
	t.Parallel()
	cluster := lab.StartCluster(t)
	for name, scenario := range map[string]func(*testing.T, *lab.Cluster, helmfileBundle){"text": helmfileKeepsText, "hooks": helmfileRunsHooks} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, cluster, newHelmfileBundle(t, cluster, lab.Helm3))
		})
	}
}

func helmfileKeepsText(t *testing.T, cluster *lab.Cluster, bundle helmfileBundle) {
	t.Helper()
	texts := values{"template": `{{ .Release.Name }} {{ env "HOME" }}`, "reference": "ref+echo://replaced", "lines": "a\nsecretref+echo://b\n"}
	git := lab.ServeGit(t, under("{{ a }} chart", testdata(t, "charts/workload")))
	fixture.Git(t, git.Dir, "tag", "v1+{{x}}")
	settings := values{"colour": nil, "shape": nil}
	maps.Copy(settings, texts)
	bundle.generate(t, writeRecipe(t, nil, component{
		Name: "text", Namespace: "text", Source: git.URL, Path: "{{ a }} chart", Tag: "v1+{{x}}", Overrides: values{"settings": settings},
	}))
	bundle.run(t, "sync")
	assert.Equal(t, map[string]any(texts), cluster.ObjectsIn(t, "text").Field(t, "ConfigMap text/text", "data"))

	// Given the values as they are, helmfile does replace the expression.
	state, err := os.ReadFile(bundle.script("helmfile.yaml"))
	require.NoError(t, err)
	fixture.Files{"helmfile.yaml": strings.Replace(string(state), "helmfile-values", "bundle-values", 1)}.Write(t, bundle.dir)
	bundle.run(t, "sync")
	assert.Equal(t, "replaced", cluster.ObjectsIn(t, "text").Field(t, "ConfigMap text/text", "data", "reference"))
}

func helmfileRunsHooks(t *testing.T, cluster *lab.Cluster, bundle helmfileBundle) {
	t.Helper()
	version := func(number, description string) fixture.Chart {
		return fixture.NewChart(t, "owner", number, fixture.Files{"crds/gadget.yaml": crd("Gadget", description), "templates/map.yaml": configMap("owner", number)})
	}
	charts := lab.ServeHelm(t, version("1.0.0", "Old."), version("2.0.0", "New."))
	generate := func(number string) {
		dir := t.TempDir()
		fixture.Files{
			"recipe.yaml": "kind: RecipeResult\napiVersion: aicr.run/v1\ncomponentRefs:\n- {name: owner, version: " + number + ", argocd: {namespaceLabels: {tier: gold}}}\n",
			"registry.yaml": "kind: ComponentRegistry\napiVersion: aicr.run/v1beta1\ncomponents:\n- name: owner\n  ownsCRDs: true\n" +
				"  helm: {defaultRepository: '" + charts.URL + "', defaultChart: owner, defaultNamespace: hooks, defaultVersion: " + number + "}\n",
		}.Write(t, dir)
		bundle.generate(t, filepath.Join(dir, "recipe.yaml"))
	}
	generate("1.0.0")
	bundle.run(t, "apply")
	generate("2.0.0")
	bundle.run(t, "apply")
	const name = "CustomResourceDefinition gadgets.example.com"
	objects := cluster.Objects(t)
	assert.Equal(t, lab.ParseObjects(t, crd("Gadget", "New.")).Field(t, name, "spec", "versions"), objects.Field(t, name, "spec", "versions"))
	assert.Equal(t, "gold", objects.Field(t, "Namespace hooks", lab.Label("tier")...))
	assert.Equal(t, lab.Result{}, bundle.shell.Try(t, "shellcheck", "--severity=style", bundle.script("hooks.sh")))
}
