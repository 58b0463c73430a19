//go:build e2e

package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// assertRenderMatches compares aicr render with the repo-server, for the root and every Application below it.
func (g *gitOps) assertRenderMatches(t *testing.T, flags ...string) {
	t.Helper()
	out := t.TempDir()
	g.shell.Run(t, "aicr", slices.Concat([]string{"render", g.dir(), "--output=" + out}, g.argo.CapabilityFlags(t), flags)...)
	ours := map[string]lab.Objects{}
	for name, text := range fixture.Read(t, out) {
		ours[strings.TrimSuffix(name, ".yaml")] = lab.ParseObjects(t, text)
	}
	var applications []string
	for queue := []string{g.root}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		theirs := g.argo.Manifests(t, name)
		for key, child := range theirs.OfKind("Application") {
			// With ordered upgrades Argo CD names the commit, where aicr can only name the branch.
			theirs[key] = lab.ParseObjects(t, strings.ReplaceAll(toYAML(t, child), g.repo.Head(t), "main"))[key]
		}
		assertSameObjects(t, withoutArgoCDsChanges(theirs), withoutArgoCDsChanges(ours[name]), "aicr render "+name)
		applications = append(applications, name)
		for _, child := range theirs.OfKind("Application") {
			queue = append(queue, child.GetName())
		}
	}
	assert.ElementsMatch(t, applications, slices.Collect(maps.Keys(ours)))
}

// withoutArgoCDsChanges drops the tracking mark, and the values of Secrets, which Argo CD's API masks.
func withoutArgoCDsChanges(objects lab.Objects) lab.Objects {
	objects = objects.Without(lab.TrackingMark())
	for _, secret := range objects.OfKind("Secret") {
		keys := map[string]any{}
		for _, field := range []string{"data", "stringData"} {
			data, _ := secret.Object[field].(map[string]any)
			for key := range data {
				keys[key] = "masked"
			}
			delete(secret.Object, field)
		}
		secret.Object["data"] = keys
	}
	return objects
}

// assertSameObjects compares object by object, so that a difference is readable.
func assertSameObjects(t *testing.T, want, got lab.Objects, what string) {
	t.Helper()
	if assert.Equal(t, want.Keys(), got.Keys(), what) {
		for key := range want {
			assert.Equal(t, want[key].Object, got[key].Object, "%s: %s", what, key)
		}
	}
}

// renderHandWritten deploys testdata/checkout, which has the kinds of source and the options that no bundle has.
func renderHandWritten(t *testing.T, g *gitOps) {
	t.Helper()
	g.folder = "."
	charts := lab.ServeHelm(t, workloadChart(t))
	g.push(t, merged(upstreamFiles(t), testdata(t, "checkout", "${REPO}", g.repo.URL, "${HELM}", charts.URL)))
	g.argo.Kubectl(t, "apply", "-f", filepath.Join(g.dir(), "bootstrap", "root.yaml"))
	require.Len(t, g.awaitSettled(t), 4)

	assert.Equal(t, map[string]any{
		"tier": "from-file", "colour": "inline", "region": "east", "size": "42", "list": "a,b", "application": "parameters",
	}, g.argo.ObjectsIn(t, "east").Field(t, "ConfigMap east/renamed", "data"))
	g.assertRenderMatches(t, "--root=bootstrap/root.yaml")
	g.assertRenderMatches(t, "--root=bootstrap/root.yaml", "--helm-version=4")
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		g.assertRenderMatches(t, "--root=bootstrap/root.yaml", "--helm-binary="+helm.Path())
	}
}

// The comparisons above would also pass if --helm-binary were ignored.
func TestRenderUsesTheGivenHelm(t *testing.T) {
	t.Parallel()
	shell := lab.NewShell(t)
	recipe := writeRecipe(t, fixture.Files{
		"chart/Chart.yaml":             "apiVersion: v2\nname: version\nversion: 1.0.0\n",
		"chart/templates/version.yaml": configMap("helm", "{{ .Capabilities.HelmVersion.Version | quote }}"),
	}, component{Name: "version", Namespace: "default", Path: "chart"})
	shell.Run(t, "aicr", "bundle", "--deployer=argocd", "--recipe="+recipe)
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		rendered := lab.ParseObjects(t, shell.Run(t, "aicr", "render", ".", "version", "--helm-binary="+helm.Path()))
		assert.Equal(t, shell.Run(t, helm.Path(), "version", "--template={{.Version}}"), rendered.Field(t, "ConfigMap helm", "data", "key"))
	}
}
