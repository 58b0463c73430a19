package tests

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func releases(t *testing.T, name string, versions ...string) []fixture.Chart {
	t.Helper()
	var charts []fixture.Chart
	for _, version := range versions {
		charts = append(charts, fixture.NewChart(t, name, version, fixture.Files{"templates/cm.yaml": configMap(name, "a: b")}))
	}
	return charts
}

// publishedSources serves the sources of outdatedRecipe, and returns the flags that lead there.
func publishedSources(t *testing.T) (*fixture.Repository, []string) {
	t.Helper()
	repository, url := serveCharts(t, releases(t, "web", "1.2.3", "1.2.10", "1.2.9", "1.3.0", "1.10.1", "v2.0.0", "3.0.0-rc.1")...)
	repository.Add(releases(t, "db", "4.0.0-rc.1", "4.0.0-rc.2", "4.1.0-beta.1")...)
	registry := serveRegistry(t, releases(t, "queue", "1.0.0", "1.0.1+build.2", "20260101")...)
	git := filepath.Join(t.TempDir(), "source.git")
	fixture.Commit(t, git, fixture.Files{"kustomization.yaml": "resources: []"})
	for _, tag := range []string{"addon/v0.1.0", "addon/v0.2.0", "other/v9.0.0", "v8.0.0", "nightly"} {
		fixture.Git(t, git, "tag", tag)
	}
	return repository, []string{
		"--plain-http", "--chart-mirror", "https://charts.example.com=" + url, "--chart-mirror", "oci://registry.example.com/charts=" + registry,
		"--chart-mirror", "https://git.example.com/addons.git=file://" + git,
	}
}

const outdatedRecipe = `componentRefs:
  - {name: web, namespace: a, source: "https://charts.example.com", version: 1.2.3}
  - {name: db, namespace: a, source: "https://charts.example.com", version: 4.0.0-rc.1}
  - {name: queue, namespace: a, source: "oci://registry.example.com/charts", version: 1.0.0}
  - {name: addon, type: Kustomize, source: "https://git.example.com/addons.git", path: ., tag: addon/v0.1.0}
  - {name: edge, type: Kustomize, source: "https://git.example.com/addons.git", path: ., tag: nightly}
  - {name: "off", namespace: a, source: "https://charts.example.com", version: 1.0.0, overrides: {enabled: false}}
`

func TestOutdatedReadsIndexesRegistriesAndTags(t *testing.T) {
	t.Parallel()
	repository, mirrors := publishedSources(t)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": outdatedRecipe, "aicr.yaml": "spec: {bundle: {input: {recipe: recipe.yaml}, deployment: {deployer: argocd}}}"})
	assert.Equal(t, `COMPONENT  VERSION       PATCH          MINOR         MAJOR   SET AT
web        1.2.3         1.2.10         1.10.1        v2.0.0  recipe.yaml:2
db         4.0.0-rc.1    4.0.0-rc.2     4.1.0-beta.1  -       recipe.yaml:3
queue      1.0.0         1.0.1+build.2  -             -       recipe.yaml:4
addon      addon/v0.1.0  -              addon/v0.2.0  -       recipe.yaml:5
edge       nightly       ?              ?             ?       recipe.yaml:6

edge nightly is not checked: the tag is not a version number
5 versions: 4 outdated, 0 current, 1 not checked.
`, w.exits(1, append([]string{"outdated"}, mirrors...)...).stdout)
	assert.Equal(t, []string{"/index.yaml"}, repository.Requests())

	w.exits(0, append([]string{"update", "web", "db", "queue", "addon"}, mirrors...)...)
	assert.Equal(t, strings.NewReplacer("1.2.3", "v2.0.0", "4.0.0-rc.1", "4.1.0-beta.1", "1.0.0}\n  - {name: addon", "1.0.1+build.2}\n  - {name: addon", "v0.1.0", "v0.2.0").
		Replace(outdatedRecipe), readFile(t, w.path("recipe.yaml")))
	w.exits(0, append([]string{"outdated"}, mirrors...)...)
	w.exits(3, append([]string{"outdated", "--offline"}, mirrors...)...)
	assert.Empty(t, w.exits(2, "outdated", "-r", "missing.yaml").stdout)
}

func TestOneSourceThatFailsHidesNoOther(t *testing.T) {
	t.Parallel()
	_, url := serveCharts(t, releases(t, "web", "1.0.0", "1.1.0")...)
	broken := serve(t, http.NotFoundHandler())
	w := newWorkspace(t, fixture.Files{"recipe.yaml": fmt.Sprintf(`componentRefs:
  - {name: db, namespace: a, source: %q, version: 1.0.0}
  - {name: web, namespace: a, source: %q, version: 1.0.0}`, broken, url)})
	got := w.exits(3, "outdated", "-r", "recipe.yaml", "--format", "json")
	cause := "the versions of db from " + broken + ": reading index.yaml: the server answers 404 Not Found"
	assert.JSONEq(t, fmt.Sprintf(`{"components": [
		{"component": "db", "source": %q, "chart": "db", "version": "1.0.0", "file": "recipe.yaml", "line": 2, "notChecked": %q},
		{"component": "web", "source": %q, "chart": "web", "version": "1.0.0", "minor": "1.1.0", "file": "recipe.yaml", "line": 3}]}`, broken, cause, url), got.stdout)
	assert.Contains(t, got.stderr, "error: "+cause)

	before := w.read(".")
	w.exits(3, "update", "web", "db", "-r", "recipe.yaml")
	assert.Equal(t, before, w.read("."))
}
