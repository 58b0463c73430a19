package tests

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func readArchive(t *testing.T, name string) fixture.Files {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	require.NoError(t, err)
	files := fixture.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func below(files fixture.Files, dir string) fixture.Files {
	found := fixture.Files{}
	for name, content := range files {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			found[rest] = content
		}
	}
	return found
}

func assertGolden(t *testing.T, name string, got fixture.Files) {
	t.Helper()
	name = filepath.Join("testdata", "golden", name+".txtar")
	if updating() {
		var archive txtar.Archive
		for _, file := range sortedKeys(got) {
			archive.Files = append(archive.Files, txtar.File{Name: file, Data: []byte(got[file])})
		}
		require.NoError(t, os.WriteFile(name, txtar.Format(&archive), 0o644))
	}
	assert.Equal(t, readArchive(t, name), got)
}

// everyShape returns a workspace with a recipe that has each shape of
// component, and the flags that redirect its Git kustomization and its charts.
func everyShape(t *testing.T) (w *workspace, kustomization, charts []string) {
	t.Helper()
	return publish(t, readArchive(t, "testdata/every-shape.txtar"))
}

func publish(t *testing.T, input fixture.Files) (w *workspace, kustomization, charts []string) {
	t.Helper()
	_, repository := serveCharts(t, fixture.NewChart(t, "web", "v1.2.3", below(input, "published/web")))
	registry := serveRegistry(t, fixture.NewChart(t, "queue", "v2.0.0+build.7", below(input, "published/queue")))
	git := filepath.Join(t.TempDir(), "source.git")
	fixture.Commit(t, git, below(input, "git"))
	fixture.Git(t, git, "tag", "v3.0.0")
	return newWorkspace(t, below(input, "project")),
		[]string{"--chart-mirror", "https://git.example.com/addons.git=file://" + git},
		[]string{
			"--plain-http", "--chart-mirror", "https://charts.example.com/stable=" + repository, "--chart-mirror", "oci://registry.example.com/charts=" + registry,
			"--chart-mirror", "git@git.example.com:charts.git=file://" + git,
		}
}

func TestGoldenBundles(t *testing.T) {
	t.Parallel()
	settings := []string{
		"--repo", repoURL, "--revision", "release", "--repo-path", "clusters/prod/", "--app-name", "prod", "--argocd-namespace", "gitops",
		"--argocd-project", "platform", "--argocd-destination-name", "prod", "--argocd-name-prefix", "prod-", "--argocd-cascade-delete",
		"--argocd-revision-history-limit", "0",
	}
	for name, flags := range map[string][]string{
		"argocd":    {"-d", "argocd", "--repo", repoURL},
		"vendored":  slices.Concat([]string{"-d", "argocd", "--vendor-charts", "--argocd-sync-retry-limit", "-1"}, settings),
		"terraform": slices.Concat([]string{"-d", "argocd-terraform", "--argocd-sync-retry-limit", "3"}, settings),
		"helm":      forOneCluster(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, kustomization, charts := everyShape(t)
			if name != "vendored" {
				charts = nil
			}
			w.exits(0, slices.Concat([]string{"bundle", "-r", "recipe.yaml", "-o", "bundle"}, flags, kustomization, charts)...)
			files := w.read("bundle")
			if name == "helm" {
				// The scripts are the same in every bundle, and the e2e suite runs them.
				for _, script := range []string{"deploy.sh", "undeploy.sh"} {
					info, err := os.Stat(w.path("bundle/" + script))
					require.NoError(t, err)
					assert.NotZero(t, info.Mode()&0o100, "%s is executable", script)
					delete(files, script)
				}
				delete(files, "checksums.txt")
			}
			assertGolden(t, name, files)
		})
	}
}

func TestGoldenSite(t *testing.T) {
	t.Parallel()
	for name, deployer := range map[string]string{"site": "argocd", "site-terraform": "argocd-terraform"} {
		w := newWorkspace(t, fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "site")))
		w.exits(0, "bundle", "--site", "site.yaml", "-d", deployer, "-o", "gitops")
		files := w.read("gitops")
		if deployer != "argocd" {
			maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasSuffix(name, ".tf") })
		}
		assertGolden(t, name, files)
	}
}

func TestVendoringChangesNoObjectAndCanBeUndone(t *testing.T) {
	t.Parallel()
	w, kustomization, charts := everyShape(t)
	flags := slices.Concat(kustomization, charts)
	w.bundle(flags...)
	first := w.read("bundle")
	first.Write(t, w.path("upstream"))
	w.bundle(append(flags, "--vendor-charts")...)
	assert.NotEqual(t, first, w.read("bundle"))
	assert.Equal(t, "No object changes.\n", w.exits(0, append([]string{"diff", "upstream", "bundle"}, flags...)...).stdout)
	assert.Empty(t, w.verdict("bundle", "--offline"), "a vendored bundle needs nothing else")
	w.bundle(append(flags, "--vendor-charts=false")...)
	assert.Equal(t, first, w.read("bundle"))
	assert.NoDirExists(t, w.path("bundle/002-web/templates"))
}
