package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func siteOf(repo string, clusters int) string {
	site := []string{"repo: {url: '" + repo + "', path: gitops}", "projects: true", "clusters:"}
	for i := range clusters {
		site = append(site, fmt.Sprintf("- {name: c%d, recipe: recipe.yaml, destination: {name: c%[1]d}}", i))
	}
	return strings.Join(site, "\n")
}

func TestSiteFetchesEachChartOnce(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--vendor-charts"}} {
		repository, url := serveCharts(t, webChart(t, "1.0.0", "a"))
		w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0"), "site.yaml": siteOf(repoURL, 20)})
		args := append([]string{"bundle", "--site", "site.yaml", "-o", "gitops", "--chart-mirror", url + "=" + url + "/mirror"}, flags...)
		w.exits(0, args...)
		w.exits(0, append(args, "--check")...)
		assert.Equal(t, []string{"/mirror/index.yaml", "/mirror/web-1.0.0.tgz"}, repository.Requests())
	}
}

func TestProjectAllowsWhatPinnedChartsRender(t *testing.T) {
	t.Parallel()
	repository, url := serveCharts(t, fixture.NewChart(t, "web", "1.0.0", fixture.Files{
		"templates/all.yaml": "{apiVersion: v1, kind: Service, metadata: {name: a, namespace: kube-system}}\n---\n" +
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}\n---\n" +
			"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: never, annotations: {helm.sh/hook: test}}}\n",
	}))
	own := "file://" + t.TempDir()
	fixture.Commit(t, strings.TrimPrefix(own, "file://"), fixture.Files{
		"charts/own/Chart.yaml":       "{apiVersion: v2, name: own, version: 1.0.0}",
		"charts/own/templates/a.yaml": "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}}",
	})
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": chartRecipe(url, "1.0.0") + "  - {name: own, namespace: apps, source: 'https://git.example.com/own.git', path: charts/own, tag: main}\n",
		"site.yaml":   siteOf(own, 1),
	})
	args := []string{"bundle", "--site", "site.yaml", "-o", "gitops", "--chart-mirror", "https://git.example.com/own.git=" + own}
	w.exits(0, args...)
	assert.Equal(t, object{
		"sourceRepos":  []any{own, url},
		"destinations": []any{object{"name": "c0", "namespace": "apps"}, object{"name": "c0", "namespace": "kube-system"}},
		"clusterResourceWhitelist": []any{
			object{"group": "", "kind": "Namespace"}, object{"group": "rbac.authorization.k8s.io", "kind": "ClusterRole"},
			object{"group": "storage.k8s.io", "kind": "StorageClass"},
		},
	}, parse(t, w.read("gitops")["clusters/c0/project.yaml"])["spec"])

	repository.Add(webChart(t, "1.0.0", "republished"))
	require.NoError(t, os.RemoveAll(filepath.Join(w.home, "cache")))
	assert.Equal(t, "find out why a published version changed; --update-pins accepts the new bytes", remedyOf(w.exits(3, args...)))
}

func TestAManifestCannotMakeBundleReadALocalRepository(t *testing.T) {
	t.Parallel()
	private := t.TempDir()
	fixture.Commit(t, private, fixture.Files{"cm.yaml": configMap("private", "a: b")})
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": "componentRefs: [{name: a, namespace: argocd, rawManifestFiles: [app.yaml]}]",
		"app.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: inner}, " +
			"spec: {destination: {name: c0}, source: {repoURL: 'file://" + private + "', path: ., targetRevision: main}}}",
		"site.yaml": siteOf(repoURL, 1),
	})
	assert.Equal(t, "error: the AppProject of c0 needs every Application rendered: inner: not checked: a repository whose URL a recipe may not use\n",
		w.exits(3, "bundle", "--site", "site.yaml", "-o", "gitops").stderr)
}
