package tests

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// updater returns a workspace, and a way to run update there against the published charts web and db.
func updater(t *testing.T, files fixture.Files, charts ...fixture.Chart) (*workspace, func(code int, args string) outcome) {
	t.Helper()
	repository, url := serveCharts(t, releases(t, "web", "1.2.3", "1.2.4", "1.3.0", "2.0.0")...)
	repository.Add(append(releases(t, "db", "1.2.3", "1.2.4"), charts...)...)
	w := newWorkspace(t, files)
	return w, func(code int, args string) outcome {
		t.Helper()
		return w.exits(code, strings.Fields(args+" --chart-mirror https://charts.example.com="+url)...)
	}
}

const (
	chartFields = `namespace: a, source: "https://charts.example.com"`
	twoCharts   = "componentRefs:\n  - {name: web, " + chartFields + ", version: 1.2.3}\n  - {name: db, " + chartFields + ", version: 1.2.3}\n"
)

func TestUpdateChangesOneScalarAndNoOtherByte(t *testing.T) {
	t.Parallel()
	const block = "---\n# was 1.2.3\ncomponentRefs:\n-   name: web   # é\n    overrides: {tag: 1.2.3}\n    namespace: a\n    source: https://charts.example.com\n\n    version:   %s  # not 1.2.3\n"
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, form := range map[string]func(version string) string{
		"plain":     func(v string) string { return fmt.Sprintf(block, v) },
		"quoted":    func(v string) string { return fmt.Sprintf(block, "'"+v+"'") },
		"tagged":    func(v string) string { return fmt.Sprintf(block, "!!str &v "+v) },
		"next line": func(v string) string { return fmt.Sprintf(block, "# 1.2.3\n      "+v) },
		"Windows":   func(v string) string { return "\ufeff" + strings.ReplaceAll(fmt.Sprintf(block, v), "\n", "\r\n") },
		"CR alone":  func(v string) string { return strings.ReplaceAll(fmt.Sprintf(block, v), "\n", "\r") },
		"UTF-16":    func(v string) string { return utf16(fmt.Sprintf(block, v)) },
		"JSON": func(v string) string {
			const fields = `"namespace":"a","source":"https://charts.example.com","version"`
			return `{"componentRefs":[{"name":"db",` + fields + `:"1.2.3"},{"name":"web",` + fields + `:"` + v + `"}]}`
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, run := updater(t, fixture.Files{"real.yaml": form("1.2.3")})
			require.NoError(t, os.Symlink("real.yaml", w.path("recipe.yaml")))
			run(0, "update web -r recipe.yaml --patch")
			assert.Equal(t, form("1.2.4"), readFile(t, w.path("real.yaml")))
		})
	}
}

func TestUpdateChoosesOrRefuses(t *testing.T) {
	t.Parallel()
	shared := strings.Replace(strings.Replace(twoCharts, "1.2.3", "&v 1.2.3", 1), "version: 1.2.3", "version: *v", 1)
	files := fixture.Files{
		"recipe.yaml": twoCharts, "shared.yaml": shared,
		"bare.yaml":          "componentRefs:\n  - {name: web}\n  - {name: local, namespace: a, path: chart}\n",
		"data/registry.yaml": "components:\n  - {name: web, helm: {defaultRepository: 'https://charts.example.com', defaultVersion: 1.2.3, defaultNamespace: a}}\n",
	}
	w, run := updater(t, files)
	for args, want := range map[string]string{
		"web -r recipe.yaml --to 1.2.5":      "error: --to: web: there is no version 1.2.5\n  fix: the nearest versions are 1.2.3, 1.2.4, 1.3.0, 2.0.0\n",
		"web db -r recipe.yaml --to 1.3.0":   "error: --to: db: there is no version 1.3.0\n  fix: the nearest versions are 1.2.3, 1.2.4\n",
		"web -r recipe.yaml --patch --minor": "error: --to, --patch and --minor cannot be combined\n  fix: give one of them\n",
		"wep -r recipe.yaml":                 "error: unknown component \"wep\"\n  fix: did you mean \"web\"?\n",
		"local -r bare.yaml --data data":     "error: local comes from local files, which have no version\n  fix: change the files\n",
		"web -r bare.yaml --data data": "error: data/registry.yaml:2: web has its version in --data, which update leaves alone\n" +
			"  fix: override it: give the component `version: 2.0.0` at bare.yaml:2\n",
		"web -r shared.yaml --patch": "error: shared.yaml:2: web shares this version with db, which would move to 1.2.4 too\n" +
			"  fix: name both, with a version that both have, or give each a version of its own\n",
	} {
		assert.Equal(t, want, run(2, "update "+args).stderr)
	}
	assert.Equal(t, files, w.read("."))

	for _, step := range [][2]string{{"--minor", "1.3.0"}, {"--patch", "1.3.0"}, {"", "2.0.0"}, {"--to v1.2.4", "1.2.4"}} {
		run(0, "update web -r recipe.yaml "+step[0])
		assert.Equal(t, strings.Replace(twoCharts, "1.2.3", step[1], 1), readFile(t, w.path("recipe.yaml")), step[0])
	}
	run(0, "update web db -r shared.yaml --patch")
	assert.Equal(t, strings.Replace(shared, "1.2.3", "1.2.4", 1), readFile(t, w.path("shared.yaml")))
}

func TestUpdateNamesTheValuesThatTheNewChartLost(t *testing.T) {
	t.Parallel()
	for name, everything := range map[string]string{"plain": "", "with a checksum of all values": "sum: {{ toYaml .Values | sha256sum }}, "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			version := func(version, values, data string, more fixture.Files) fixture.Chart {
				return fixture.NewChart(t, "app", version, merged(more, fixture.Files{"values.yaml": values, "templates/cm.yaml": configMap("app", everything+data)}))
			}
			cache := func(values string) fixture.Files {
				return fixture.Files{"charts/cache/Chart.yaml": "{apiVersion: v2, name: cache, version: 1.0.0}", "charts/cache/values.yaml": values}
			}
			w, run := updater(t, fixture.Files{
				"recipe.yaml": "componentRefs: [{name: app, " + chartFields + ", version: 1.0.0, valuesFile: values.yaml}]",
				"values.yaml": "driver:\n  version: 1\n  kept: 1\nlegacy: {a: 1}\nlabels: {team: a}\nneverKnown: 1\nundeclared: 1\ncache: {size: 1, ttl: 1}\nlimits: {cpu: 1}\n",
			},
				version("1.0.0", "{driver: {version: 0, kept: 0}, legacy: {}, labels: {}, limits: {cpu: 0}, replicas: 1}", "a: '{{ .Values.undeclared }}'", cache("{size: 0, ttl: 0}")),
				version("2.0.0", "{driver: {tag: 0, kept: 0}, labels: {app: a}, limits: {}}", "a: '{{ .Values.undeclared }}'", cache("{size: 0}")))
			lost := []string{
				"values.yaml:8: app 2.0.0 no longer knows cache.ttl", "values.yaml:2: app 2.0.0 no longer knows driver.version",
				"values.yaml:4: app 2.0.0 no longer knows legacy.a", "--set app:replicas: app 2.0.0 no longer knows replicas",
			}
			refused := run(2, "update app -r recipe.yaml --set app:replicas=2")
			assert.ElementsMatch(t, lost, said("error", refused))
			assert.Contains(t, refused.stderr, "aicr update app --to 2.0.0")
			assert.Contains(t, readFile(t, w.path("recipe.yaml")), "version: 1.0.0")
			assert.Equal(t, lost, said("warning", run(0, "update app -r recipe.yaml --set app:replicas=2 --to 2.0.0")))
			assert.Contains(t, readFile(t, w.path("recipe.yaml")), "version: 2.0.0")
		})
	}
}

func TestUpdateTrustsTheRenderAndTheSchema(t *testing.T) {
	t.Parallel()
	template := fixture.Files{"templates/cm.yaml": configMap("app", "a: '{{ with .Values.driver }}{{ .version }}{{ end }}'")}
	_, run := updater(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: app, " + chartFields + ", version: 1.0.0, overrides: {driver: {version: 1}}}]"},
		fixture.NewChart(t, "app", "1.0.0", merged(template, fixture.Files{"values.yaml": "driver: {version: 0}"})),
		fixture.NewChart(t, "app", "1.1.0", merged(template, fixture.Files{"values.yaml": "driver: {other: 0}"})),
		fixture.NewChart(t, "app", "2.0.0", merged(template, fixture.Files{"values.schema.json": `{"properties": {"driver": {"type": "string"}}}`})))
	assert.NotContains(t, run(0, "update app -r recipe.yaml --minor").stderr, "warning")
	assert.Contains(t, run(2, "update app -r recipe.yaml").stderr, "error: the schema of app 2.0.0 refuses driver")
	assert.Contains(t, run(0, "update app -r recipe.yaml --to 2.0.0").stderr, "warning: the schema of app 2.0.0 refuses driver")
}

func TestUpdateStopsAtAChartThatNoLongerRenders(t *testing.T) {
	t.Parallel()
	failing := fixture.Files{"templates/cm.yaml": `{{ fail "use storage instead" }}`}
	_, run := updater(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: app, " + chartFields + ", version: 1.0.0}]"},
		fixture.NewChart(t, "app", "1.0.0", fixture.Files{"templates/cm.yaml": configMap("app", "a: b")}),
		fixture.NewChart(t, "app", "1.0.1", failing), fixture.NewChart(t, "app", "2.0.0", failing))
	assert.Contains(t, run(2, "update app -r recipe.yaml --patch").stderr, "use storage instead")
	run(0, "update app -r recipe.yaml --to 1.0.1")
	assert.Contains(t, run(0, "update app -r recipe.yaml").stderr, "warning: app 2.0.0 does not render", "nor did the one before")
}

func TestUpdateKeepsAnEditThatIsMadeWhileItWaits(t *testing.T) {
	t.Parallel()
	for _, awaited := range []string{"index.yaml", ".tgz"} {
		repository, _ := serveCharts(t, append(releases(t, "web", "1.2.3", "1.2.4"), releases(t, "db", "1.2.3", "1.2.4")...)...)
		files := fixture.Files{"site.yaml": "{pins: pins.yaml, clusters: [{name: a, destination: {name: a}, recipe: recipe.yaml}]}", "recipe.yaml": twoCharts, "pins.yaml": "versions: {web: 1.2.3}"}
		w := newWorkspace(t, files)
		files["recipe.yaml"] = strings.Replace(twoCharts, "\n", "\n  - {name: api, "+chartFields+", version: 1.2.3}\n", 1)
		url := serve(t, onPath(awaited, func(response http.ResponseWriter, request *http.Request) {
			assert.NoError(t, os.WriteFile(w.path("recipe.yaml"), []byte(files["recipe.yaml"]), 0o600))
			repository.ServeHTTP(response, request)
		}, repository))
		assert.Contains(t, w.exits(2, "update", "web", "db", "--site=site.yaml", "--chart-mirror=https://charts.example.com="+url).stderr, "recipe.yaml: was edited while aicr ran")
		assert.Equal(t, files, w.read("."), awaited)
	}
}

func TestACanaryMovesAlone(t *testing.T) {
	t.Parallel()
	const site = `pins: pins.yaml
clusters:
  - name: canary # first
    destination: {name: canary}
    recipe: recipe.yaml
  - {name: "early-a", destination: {name: a}, recipe: recipe.yaml, pins: ring.yaml}
  - name: early-b
    destination: {name: b}
    recipe: recipe.yaml
    pins: ring.yaml
    versions:
      db: 1.2.3
  - {name: prod, destination: {name: prod}, recipe: recipe.yaml, versions: {}}
`
	files := fixture.Files{"site.yaml": site, "recipe.yaml": twoCharts, "pins.yaml": "versions: {web: 1.2.3}\n", "ring.yaml": "versions: {web: 1.2.4}\n"}
	w, run := updater(t, files)
	step := func(args, file, old, now string) {
		t.Helper()
		run(0, "update --site site.yaml "+args)
		require.Contains(t, files[file], old)
		files[file] = strings.Replace(files[file], old, now, 1)
		require.Equal(t, files, w.read("."), args)
	}
	step("web --cluster canary --minor", "site.yaml", "# first\n", "# first\n    versions: {web: 1.3.0}\n")
	step("web --cluster canary", "site.yaml", "web: 1.3.0", "web: 2.0.0")
	assert.Equal(t, `COMPONENT  VERSION  PATCH  MINOR  MAJOR  SET AT         CLUSTERS
web        2.0.0    -      -      -      site.yaml:4    canary
web        1.2.4    -      1.3.0  2.0.0  ring.yaml:1    early-a,early-b
web        1.2.3    1.2.4  1.3.0  2.0.0  pins.yaml:1    prod
db         1.2.3    1.2.4  -      -      recipe.yaml:3  canary,early-a,prod
db         1.2.3    1.2.4  -      -      site.yaml:13   early-b

5 versions: 4 outdated, 1 current, 0 not checked.
`, run(1, "outdated --site site.yaml").stdout)
	step("web --patch", "pins.yaml", "1.2.3", "1.2.4")
	step("web --minor --cluster early-a,early-b", "ring.yaml", "1.2.4", "1.3.0")
	step("web --cluster early-a", "site.yaml", `"early-a"`, `"early-a", versions: {web: 2.0.0}`)
	step("db --cluster prod", "site.yaml", "versions: {}", "versions: {db: 1.2.4}")
	step("db --cluster canary", "site.yaml", "{web: 2.0.0}", "{web: 2.0.0, db: 1.2.4}")

	w.write(fixture.Files{"site.yaml": site})
	assert.Equal(t, "site.yaml:13: web 1.3.0 -> 2.0.0 in early-b\n", strings.SplitAfter(run(0, "update web --site site.yaml --cluster early-b").stdout, "\n")[0])
	assert.Equal(t, strings.Replace(site, "db: 1.2.3\n", "db: 1.2.3\n      web: 2.0.0\n", 1), readFile(t, w.path("site.yaml")))
}

func TestUpdateMovesNoClusterThroughAnAlias(t *testing.T) {
	t.Parallel()
	const cluster = `{"name": "%s", "destination": {"name": "%[1]s"}, "recipe": "recipe.yaml"%s}`
	oneLine := `{"clusters": [` + fmt.Sprintf(cluster, "a", "") + ", " + fmt.Sprintf(cluster, "b", "") + "]}"
	aliased := "clusters:\n  - " + fmt.Sprintf(cluster, "a", ", versions: &ring {db: 1.2.3}") + "\n  - " + fmt.Sprintf(cluster, "b", ", versions: *ring")
	w, run := updater(t, fixture.Files{"site.json": oneLine, "site.yaml": aliased, "recipe.yaml": twoCharts})
	for _, args := range []string{"web --cluster a", "db --cluster b"} {
		assert.Contains(t, run(2, "update --site site.yaml "+args).stderr, "because of an alias")
	}
	assert.Equal(t, aliased, readFile(t, w.path("site.yaml")))
	run(0, "update --site site.json web --cluster b")
	assert.Equal(t, strings.Replace(oneLine, `"b"`, `"b", "versions": {"web": "2.0.0"}`, 1), readFile(t, w.path("site.json")))
}

func TestUpdateSaysThatComposingAgainUndoesIt(t *testing.T) {
	t.Parallel()
	_, run := updater(t, fixture.Files{"composed.yaml": "metadata: {appliedOverlays: [base]}\n" + twoCharts, "typed.yaml": twoCharts})
	assert.Equal(t, []string{"composed.yaml was composed from overlays, and aicr recipe now replaces it only with --force, which undoes this; to keep a version, set it in an overlay"},
		said("note", run(0, "update web db -r composed.yaml")))
	assert.Empty(t, said("note", run(0, "update web db -r typed.yaml")))
}

// renaming returns a chart that reads disk in 1.0.0, and in 2.0.0 fails with the value of loud.
func renaming(t *testing.T) []fixture.Chart {
	t.Helper()
	return []fixture.Chart{
		fixture.NewChart(t, "app", "1.0.0", fixture.Files{"values.yaml": "disk: 0", "templates/cm.yaml": configMap("app", "a: '{{ .Values.disk }}'")}),
		fixture.NewChart(t, "app", "2.0.0", fixture.Files{"values.yaml": "storage: 0", "templates/cm.yaml": configMap("app", "a: '{{ with .Values.loud }}{{ fail . }}{{ end }}'")}),
	}
}

const appWithValuesFile = "componentRefs: [{name: app, " + chartFields + ", version: 1.0.0, valuesFile: values.yaml}]"

func TestUpdateFindsTheUsersValuesWhereverTheyAre(t *testing.T) {
	t.Parallel()
	const settings = "spec: {bundle: {input: {recipe: recipe.yaml}, deployment: {set: ['app:disk=1']}}}"
	_, run := updater(t, fixture.Files{
		"aicr.yaml": settings, "recipe.yaml": appWithValuesFile, "other.yaml": appWithValuesFile, "values.yaml": "",
		"sub/aicr.yaml": settings, "sub/recipe.yaml": appWithValuesFile, "sub/values.yaml": "",
		"own/recipe.yaml": appWithValuesFile, "own/values.yaml": "disk: 1", "catalogue/values.yaml": "disk: 1",
	}, renaming(t)...)
	for args, at := range map[string]string{"-r ./recipe.yaml": "aicr.yaml:1: app:disk", "-r sub/recipe.yaml": "sub/aicr.yaml:1: app:disk", "-r own/recipe.yaml --data own": "own/values.yaml:1"} {
		assert.Equal(t, []string{at + ": app 2.0.0 no longer knows disk"}, said("error", run(2, "update app "+args)))
	}
	run(0, "update app -r other.yaml")
	run(0, "update app -r own/recipe.yaml --data catalogue")
}

func TestUpdateQuotesNoIgnoredFile(t *testing.T) {
	t.Parallel()
	w, run := updater(t, fixture.Files{".gitignore": "values.yaml", "recipe.yaml": appWithValuesFile, "values.yaml": "disk: 1\nloud: PRIVATE"}, renaming(t)...)
	w.runGit("init --quiet", "add .", "commit --quiet -m branch")
	refused := run(2, "update app -r recipe.yaml")
	assert.Contains(t, refused.stderr, "values.yaml:1: app 2.0.0 no longer knows (withheld")
	assert.Contains(t, refused.stderr, "depends on the cluster: (withheld")
	assert.NotRegexp(t, "PRIVATE|disk", refused.stderr)
}

func TestUpdateAddsVersionsToOverridesThatHaveNone(t *testing.T) {
	t.Parallel()
	repository := &fixture.Repository{}
	for _, version := range []string{"1.0.0", "1.1.0"} {
		repository.Add(fixture.NewChart(t, "web", version, fixture.Files{"templates/cm.yaml": configMap("web", "a: b")}))
	}
	overlay := "{kind: RecipeMetadata, metadata: {name: base}, spec: {componentRefs: [{name: web, namespace: web, version: 1.0.0, source: '" + serve(t, repository) + "'}]}}"
	for before, after := range map[string]string{
		"# mine\r\nvalues:\r\n  web: {}\r\n": "# mine\r\nversions: {web: 1.1.0}\r\nvalues:\r\n  web: {}\r\n",
		"'values': {}\n":                     "versions: {web: 1.1.0}\n'values': {}\n",
		`{"values": {}}`:                     `{"versions": {"web": "1.1.0"}, "values": {}}`,
	} {
		w := newWorkspace(t, fixture.Files{"data/overlays/base.yaml": overlay, "mine.yaml": "{kind: RecipeMetadata, metadata: {name: mine}, spec: {base: base}}", "overrides.yaml": before})
		w.exits(0, "update", "web", "-r", "mine.yaml", "--data", "data", "--overrides", "overrides.yaml")
		assert.Equal(t, after, w.read(".")["overrides.yaml"])
	}
}
