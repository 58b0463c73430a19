package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func chartRecipe(source, version string) string {
	return fmt.Sprintf("componentRefs:\n  - name: web\n    namespace: apps\n    source: %s\n    version: %s\n", source, version)
}

func webChart(t *testing.T, version, text string) fixture.Chart {
	t.Helper()
	return fixture.NewChart(t, "web", version, fixture.Files{"templates/cm.yaml": configMap("web", "text: "+text)})
}

func subchart(name, values string) fixture.Files {
	return fixture.Files{
		"charts/" + name + "/Chart.yaml":        "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
		"charts/" + name + "/values.yaml":       values,
		"charts/" + name + "/templates/cm.yaml": configMap(name, "values: {{ toJson .Values | quote }}"),
	}
}

// These are the ways in which a chart wrapped as a dependency would differ.
func TestVendoredChartMeansWhatTheArchiveMeans(t *testing.T) {
	t.Parallel()
	const metadata = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
	for name, c := range map[string]struct {
		files  fixture.Files
		values string
		want   map[string]string
	}{
		"null override": {fixture.Files{"values.yaml": "limits: {cpu: 1, memory: 2}"}, "limits: {cpu: null}", map[string]string{"web": `{"limits":{"memory":2}}`}},
		"strict schema": {
			fixture.Files{"values.schema.json": `{"additionalProperties": false, "properties": {"size": {"type": "integer"}}}`},
			"size: 3", map[string]string{"web": `{"size":3}`},
		},
		"tags": {
			merged(subchart("kept", ""), subchart("dropped", ""), fixture.Files{
				"Chart.yaml":        metadata + "dependencies: [{name: kept, version: 1.0.0, tags: [a]}, {name: dropped, version: 1.0.0, tags: [b]}]",
				"templates/cm.yaml": "",
			}), "tags: {b: false}", map[string]string{"kept": `{"global":{}}`},
		},
		"global": {
			merged(subchart("sub", "global: {zone: default}"), fixture.Files{"templates/cm.yaml": ""}),
			"global: {zone: west}", map[string]string{"sub": `{"global":{"zone":"west"}}`},
		},
		"files": {
			fixture.Files{"a.txt": "", ".gitignore": "*.txt\n", ".helmignore": "*.txt\n", "templates/cm.yaml": configMap("web", `values: "{{ range $name, $_ := .Files }}{{ $name }} {{ end }}"`)},
			"", map[string]string{"web": ".gitignore .helmignore a.txt "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			chart := fixture.NewChart(t, "web", "1.0.0", merged(fixture.Files{"templates/cm.yaml": configMap("web", "values: {{ toJson .Values | quote }}")}, c.files))
			_, url := serveCharts(t, chart)
			w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0") + "    valuesFile: values.yaml\n", "values.yaml": c.values})
			w.bundle("--vendor-charts")
			objects := helmTemplate(t, loadFolder(t, w.path("bundle/001-web")), "web", "apps", w.read("bundle")["001-web/bundle-values.yaml"])
			assert.Equal(t, helmTemplate(t, loadArchive(t, chart), "web", "apps", c.values), objects)
			assert.Equal(t, objects, parseAll(t, w.exits(0, "render", "bundle", "web").stdout))
			got := map[string]string{}
			for _, o := range objects {
				got[dig(o, "metadata", "name").(string)] = dig(o, "data", "values").(string)
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestIndexEntriesMayPointAnywhere(t *testing.T) {
	t.Parallel()
	chart := webChart(t, "1.0.0", "a")
	_, otherHost := serveCharts(t, chart)
	for name, c := range map[string]struct {
		path, url string
		requests  []string
	}{
		"relative":          {"/sub/path", "archives/web-1.0.0.tgz", []string{"/sub/path/archives/web-1.0.0.tgz", "/sub/path/index.yaml"}},
		"with a last slash": {"/sub/path/", "../web-1.0.0.tgz", []string{"/sub/path/index.yaml", "/sub/web-1.0.0.tgz"}},
		"from the top":      {"/sub", "/web-1.0.0.tgz", []string{"/sub/index.yaml", "/web-1.0.0.tgz"}},
		"another host":      {"", otherHost + "/web-1.0.0.tgz", []string{"/index.yaml"}},
		"a registry":        {"", serveRegistry(t, chart) + "/web:1.0.0", []string{"/index.yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repository, url := serveCharts(t)
			repository.AddAt(chart, c.url)
			w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url+c.path, "v1.0.0")})
			w.bundle("--vendor-charts", "--plain-http")
			assert.Equal(t, c.requests, repository.Requests())
			assert.Equal(t, configMap("web", "text: a"), w.read("bundle")["001-web/templates/cm.yaml"])
		})
	}
}

func TestMissingDependenciesComeAtTheLockedVersions(t *testing.T) {
	t.Parallel()
	dependency := func(name, version string) fixture.Chart {
		return fixture.NewChart(t, name, version, fixture.Files{"templates/cm.yaml": configMap(name, "version: v"+version)})
	}
	repository, url := serveCharts(t, dependency("db", "1.1.0"), dependency("db", "1.2.0"), dependency("cache", "2.0.0"))
	registry := serveRegistry(t, dependency("queue", "3.0.0"))
	list := func(db string) string {
		return fmt.Sprintf("dependencies:\n- {name: db, version: '%s', repository: '%s/'}\n- {name: cache, version: 2.0.0, repository: '@stable'}\n"+
			"- {name: queue, version: 3.0.0, repository: '%s'}\n", db, url, registry)
	}
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml":      "componentRefs: [{name: web, namespace: apps, path: chart}]",
		"chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n" + list("1.x"),
	})
	fixture.Files{".config/helm/repositories.yaml": "repositories: [{name: stable, url: '" + url + "'}]"}.Write(t, w.home)
	assert.Equal(t, "error: recipe.yaml:1: the chart's dependency db has no exact version: \"1.x\" is a range, and no Chart.lock settles it\n"+
		"  fix: run helm dependency update in the chart, and keep its Chart.lock\n", errorsOf(w.exits(2, bundleArgs("--plain-http")...)))

	require.NoError(t, os.RemoveAll(filepath.Join(w.home, "cache")))
	repository.Requests()
	w.write(fixture.Files{"chart/Chart.lock": list("1.1.0")})
	w.bundle("--plain-http")
	assert.Equal(t, []string{"/cache-2.0.0.tgz", "/db-1.1.0.tgz", "/index.yaml"}, repository.Requests(), "the index is fetched once")
	assert.Equal(t, parseAll(t, configMap("db", "version: v1.1.0"), configMap("cache", "version: v2.0.0"), configMap("queue", "version: v3.0.0")),
		helmTemplate(t, loadFolder(t, w.path("bundle/001-web")), "web", "apps", ""))
}

// errorsOf returns stderr without the lines that report progress.
func errorsOf(got outcome) string {
	var lines strings.Builder
	for line := range strings.Lines(got.stderr) {
		if !strings.HasPrefix(line, "fetched ") && !strings.HasPrefix(line, "retrying ") {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

func TestPinsAndCache(t *testing.T) {
	t.Parallel()
	original, changed := webChart(t, "1.0.0", "original"), webChart(t, "1.0.0", "changed")
	repository, url := serveCharts(t, original)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
	cache := filepath.Join(w.home, "cache")

	assert.Equal(t, "error: web: web 1.0.0 from "+url+": not in the cache, and --offline forbids fetching it\n"+
		"  fix: run once without --offline, or copy a warm cache to "+cache+" (AICR_CACHE_DIR)\n", w.exits(3, bundleArgs("--vendor-charts", "--offline")...).stderr)
	assert.Empty(t, repository.Requests())
	assert.NoDirExists(t, w.path("bundle"))

	assert.Equal(t, "fetched web 1.0.0 (4 kB)\n", w.bundle("--vendor-charts").stderr)
	first := w.read("bundle")
	assert.Equal(t, []any{object{"source": url, "chart": "web", "version": "1.0.0", "sha256": original.Digest()}}, parse(t, first["provenance.yaml"])["pins"])
	repository.Requests()

	w.bundle("--vendor-charts")
	w.exits(0, "bundle", "-r", "recipe.yaml", "-o", "unpinned", "--vendor-charts", "--offline")
	assert.Empty(t, repository.Requests(), "pins and a warm cache need no request")

	fixture.Files{"blobs/" + original.Digest(): "damaged"}.Write(t, cache)
	w.exits(3, bundleArgs("--vendor-charts", "--offline")...)
	w.bundle("--vendor-charts")
	assert.Equal(t, []string{"/index.yaml", "/web-1.0.0.tgz"}, repository.Requests(), "a damaged cache is mended")

	repository.Add(changed)
	require.NoError(t, os.RemoveAll(cache))
	assert.Equal(t, "error: web: web 1.0.0 from "+url+": the bytes are not the pinned ones\n  pinned: sha256:"+original.Digest()+"\n  found:  sha256:"+changed.Digest()+
		"\n  fix: find out why a published version changed; --update-pins accepts the new bytes\n", errorsOf(w.exits(3, bundleArgs("--vendor-charts", "--force")...)))
	assert.Equal(t, first, w.read("bundle"))
	w.exits(3, "bundle", "-r", "recipe.yaml", "-o", "other", "--vendor-charts", "--offline")
	w.bundle("--vendor-charts", "--update-pins")
	assert.Equal(t, configMap("web", "text: changed"), w.read("bundle")["001-web/templates/cm.yaml"])
}

func TestGitSourcesArePinnedToo(t *testing.T) {
	t.Parallel()
	git := t.TempDir()
	mirror := "--chart-mirror=https://git.example.com/a.git=file://" + git
	publish := func(text string) {
		fixture.Commit(t, git, fixture.Files{"kustomization.yaml": "resources: [cm.yaml]", "cm.yaml": configMap("a", "text: "+text), ".gitattributes": "* export-ignore\n"})
		fixture.Git(t, git, "tag", "--force", "v1.0.0")
	}
	recipe := func(tag string) fixture.Files {
		return fixture.Files{"recipe.yaml": "componentRefs: [{name: a, type: Kustomize, source: 'https://git.example.com/a.git', tag: '" + tag + "'}]"}
	}
	publish("original")
	firstCommit := fixture.Git(t, git, "rev-parse", "HEAD")
	w := newWorkspace(t, recipe("v1.0.0"))
	w.bundle(mirror)
	first := w.read("bundle")
	assert.Equal(t, firstCommit, dig(parse(t, first["provenance.yaml"])["pins"].([]any)[0], "commit"))

	publish("moved")
	require.NoError(t, os.RemoveAll(filepath.Join(w.home, "cache")))
	w.exits(3, bundleArgs(mirror)...)
	w.bundle(mirror, "--update-pins")
	assert.NotEqual(t, withoutRecords(first), withoutRecords(w.read("bundle")))

	w.write(recipe(firstCommit[:10]))
	w.bundle(mirror)
	assert.Equal(t, withoutRecords(first), withoutRecords(w.read("bundle")))

	w.write(recipe("v1.0.1"))
	assert.Equal(t, "error: a: the revision v1.0.1 from file://"+git+": there is no version v1.0.1\n  fix: the nearest versions are v1.0.0\n", w.exits(3, bundleArgs(mirror)...).stderr)
}

func TestRunsShareACache(t *testing.T) {
	t.Parallel()
	_, url := serveCharts(t, webChart(t, "1.0.0", "a"))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
	outcomes := make([]outcome, 4)
	var runs sync.WaitGroup
	for i := range outcomes {
		runs.Go(func() {
			outcomes[i] = w.try("bundle", "-r", "recipe.yaml", "--vendor-charts", "-o", fmt.Sprint("out", i))
		})
	}
	runs.Wait()
	for i, got := range outcomes {
		require.Zero(t, got.code, got.stderr)
		assert.Equal(t, w.read("out0"), w.read(fmt.Sprint("out", i)))
	}
}

func TestVendoredBundleSurvivesGit(t *testing.T) {
	t.Parallel()
	packed := fixture.NewChart(t, "packed", "1.0.0", fixture.Files{"templates/cm.yaml": configMap("packed", "a: b")})
	chart := fixture.NewChart(t, "web", "1.0.0", merged(subchart("sub", "a: b\r\n"), fixture.Files{
		"charts/packed-1.0.0.tgz":    string(packed.Archive),
		".gitignore":                 "charts/\n*.txt\n!*.key\n",
		".gitattributes":             "* text=auto eol=crlf\n",
		"charts/sub/.gitignore":      "*\n",
		"charts/sub/.gitattributes":  "*.yaml text eol=crlf\n",
		"files/.gitignore":           "*.swp\n",
		"files/odd [name]*.txt":      "mixed\r\nline\nends $Id$\n",
		"templates/application.yaml": app("{{ .Release.Name }}-own", 0, "source: {OWN, path: bundle/001-web/files}"),
	}))
	_, url := serveCharts(t, chart)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0"), ".gitignore": "charts/\n*.tgz\n*.key\n*values.yaml\n", ".gitattributes": "* text=auto ident\n"})
	w.bundle("--vendor-charts", "--repo-path", "bundle")
	generated := w.read("bundle")
	assert.Equal(t, "*.swp\n", generated["001-web/files/.gitignore"], "a harmless file stays as it is")

	w.write(fixture.Files{"bundle/001-web/my.key": "private", "bundle/001-web/charts/notes.md": "private", "bundle/001-web/charts/sub/my.tgz": "private"})
	w.bundle("--vendor-charts", "--repo-path", "bundle")
	fixture.Git(t, w.dir, "init", "--quiet", "--initial-branch=main")
	fixture.Git(t, w.dir, "config", "core.autocrlf", "true")
	fixture.Commit(t, w.dir, nil)
	clone := newWorkspace(t, nil)
	fixture.Git(t, clone.dir, "clone", "--quiet", "--config", "core.autocrlf=true", w.dir, ".")
	assert.Equal(t, generated, clone.read("bundle"))
	clone.exits(0, bundleArgs("--vendor-charts", "--repo-path", "bundle", "--check")...)
	assert.Equal(t, parseAll(t, generated["001-web/application.yaml"]), parseAll(t, clone.exits(0, "render", "bundle", "nvidia-stack").stdout))
}

func TestChartAtHandIsChecked(t *testing.T) {
	t.Parallel()
	repository, url := serveCharts(t)
	repository.Add(fixture.NewChart(t, "web", "1.0.0", fixture.Files{
		"values.yaml": "size: 1",
		"values.schema.json": `{"additionalProperties": false, "properties": {"size": {"type": "integer"}, "user": {"pattern": "^t-"},` +
			`"remote": {"$ref": "` + url + `/schema.json"}}}`,
		"templates/cm.yaml": configMap("web", `text: {{ repeat (int .Values.size) "x" }}`),
	}))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0") + "    overrides:\n      sise: 2\n      remote: {}\n"})
	const remedy = "  fix: correct the value; the chart's values.schema.json says what it takes\n"
	assert.Equal(t, "error: recipe.yaml:7: web: the chart's schema refuses sise: no such value\n"+remedy+
		"error: --set web:user: web: the chart's schema refuses user: does not match ^t-\n"+remedy+"2 problems\n",
		errorsOf(w.exits(2, bundleArgs("--vendor-charts", "--set", "web:user=hunter2")...)))

	for size, want := range map[string][]any{"200000": {"CreateNamespace=true"}, "300000": {"CreateNamespace=true", "ServerSideApply=true"}} {
		w.bundle("--vendor-charts", "--unset", "web:sise", "--set", "web:size="+size)
		assert.Equal(t, want, dig(parse(t, w.read("bundle")["001-web/application.yaml"]), "spec", "syncPolicy", "syncOptions"))
		assert.Empty(t, w.verdict("bundle"))
	}
	assert.NotContains(t, repository.Requests(), "/schema.json")
}

func TestMirrorReachesUpstreamApplications(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe("https://charts.example.com/stable", "v1.0.0")})
	for mirror, want := range map[string][2]string{
		"https://charts.example.com=https://mirror.example.com/all/":  {"https://mirror.example.com/all/stable", "1.0.0"},
		"https://charts.example.com/stable/=oci://mirror.example.com": {"mirror.example.com", "v1.0.0"},
		"https://charts.example.com/sta=https://mirror.example.com":   {"https://charts.example.com/stable", "1.0.0"},
	} {
		w.bundle("--chart-mirror", mirror, "--drop", "chart-mirror")
		source := dig(parse(t, w.read("bundle")["001-web/application.yaml"]), "spec", "sources").([]any)[0]
		assert.Equal(t, want, [2]string{dig(source, "repoURL").(string), dig(source, "targetRevision").(string)}, mirror)
	}
}
