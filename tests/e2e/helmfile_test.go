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
	t.Run("text", func(t *testing.T) {
		t.Parallel()
		helmfileKeepsText(t, cluster, newHelmfileBundle(t, cluster, lab.Helm3))
	})
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		for name, scenario := range map[string]func(*testing.T, *lab.Cluster, helmfileBundle, string){
			"repositories": helmfileAddsRepositories, "as-helm3": helmfileActsAsHelm3, "flags": helmfileHandsFlagsOn,
		} {
			name = string(helm) + "-" + name
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(t, cluster, newHelmfileBundle(t, cluster, helm), name)
			})
		}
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

// helmfileAddsRepositories has a chart in Git whose Chart.lock names a repository that Helm does not know.
func helmfileAddsRepositories(t *testing.T, cluster *lab.Cluster, bundle helmfileBundle, namespace string) {
	t.Helper()
	author := lab.NewShell(t)
	fixture.Files{
		"parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies:\n- {name: workload, version: 1.0.0, repository: '" + lab.ServeHelm(t, workloadChart(t)).URL + "'}\n",
	}.Write(t, author.Dir)
	author.Run(t, "helm", "dependency", "update", "parent")
	require.NoError(t, os.RemoveAll(filepath.Join(author.Dir, "parent", "charts")))
	git := lab.ServeGit(t, fixture.Read(t, author.Dir))
	bundle.generate(t, writeRecipe(t, nil, component{Name: "parent", Namespace: namespace, Source: git.URL, Path: "parent", Tag: git.Head(t)}), "--offline")
	bundle.run(t, "apply")
	assert.Equal(t, []string{"ConfigMap " + namespace + "/parent"}, cluster.ObjectsIn(t, namespace).OfKind("ConfigMap").Keys())
	assert.Equal(t, lab.Result{}, bundle.shell.Try(t, "shellcheck", "--severity=style", bundle.script("hooks.sh")))
}

// helmfileActsAsHelm3 has what Helm 4 by default refuses, a misplaced field, and what it waits for in vain.
func helmfileActsAsHelm3(t *testing.T, cluster *lab.Cluster, bundle helmfileBundle, namespace string) {
	t.Helper()
	kind := kindFor(namespace, "")
	bundle.generate(t, writeRecipe(t, fixture.Files{
		"chart/Chart.yaml":          "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
		"chart/crds/crd.yaml":       strings.Replace(crd(kind, "Slow."), "spec: {type", "status: {type", 1),
		"chart/templates/map.yaml":  configMap("misplaced", "text") + "replicas: 1\n",
		"chart/templates/slow.yaml": "{apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: slow}, status: {conditions: [{type: Reconciling, status: 'True'}]}}",
	}, component{Name: "slow", Namespace: namespace, Path: "chart"}))
	bundle.run(t, "sync", "--timeout=30")
	assert.Equal(t, map[string]string{"slow": "deployed"}, bundle.releases(t, namespace))
	assert.Equal(t, "text", cluster.ObjectsIn(t, namespace).Field(t, "ConfigMap "+namespace+"/misplaced", "data", "key"))
}

// helmfileHandsFlagsOn makes the Helm on the PATH and the default kubeconfig useless, so that only flags name the right ones.
func helmfileHandsFlagsOn(t *testing.T, cluster *lab.Cluster, bundle helmfileBundle, namespace string) {
	t.Helper()
	kind, kubeconfig := kindFor(namespace, ""), copyKubeconfig(t, cluster)
	kubeconfig.goAstray(t)
	helm, broken := strings.TrimSpace(bundle.shell.Run(t, "which", "helm")), filepath.Join(t.TempDir(), "helm")
	require.NoError(t, os.Symlink("/bin/false", broken))
	bundle.shell = bundle.shell.Preferring(broken).With("KUBECONFIG=/dev/null")
	apply := func(description string, flags ...string) string {
		bundle.generate(t, writeRecipe(t, fixture.Files{
			"chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n", "chart/crds/crd.yaml": crd(kind, description), "chart/templates/map.yaml": configMap("flags", "text"),
		}, component{Name: "flags", Namespace: namespace, Path: "chart"}))
		bundle.run(t, append([]string{"--helm-binary", helm, "--kubeconfig=" + kubeconfig.path, "--kube-context=lab", "apply"}, flags...)...)
		return describeCRD(t, cluster, kind)
	}
	assert.Equal(t, "Old.", apply("Old."))
	assert.Equal(t, "Old.", apply("New.", "--skip-crds"))
	assert.Equal(t, "Old.", apply("New.", "--interactive"), "nobody agreed")
	assert.Equal(t, "Old.", apply("New.", "-qi"), "nobody agreed")
	assert.Equal(t, "Old.", apply("New.", "--sync-args", "--dry-run"))
	assert.Equal(t, "New.", apply("New."))
}
