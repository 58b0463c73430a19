package tests

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// fluxRow is three components in a row: a local chart, manifests, and an upstream chart.
func fluxRow(t *testing.T) *workspace {
	t.Helper()
	return newWorkspace(t, merged(sayingChart("web"), fixture.Files{
		"map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}}",
		"recipe.yaml": `componentRefs:
  - {name: web, namespace: apps, path: web, overrides: {text: hello}}
  - {name: map, namespace: apps, rawManifestFiles: [map.yaml]}
  - {name: far, namespace: apps, source: "https://charts.example.com", version: 1.0.0}
`,
	}))
}

func bundleForFlux(w *workspace, flags ...string) fixture.Files {
	w.exits(0, append([]string{"bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle", "--offline"}, flags...)...)
	return w.read("bundle")
}

// chartPathOf returns the folder that the HelmChart in a folder names.
func chartPathOf(t *testing.T, files fixture.Files, dir string) string {
	t.Helper()
	chart, _ := dig(parseAll(t, files[dir+"/helmrelease.yaml"])[0], "spec", "chart").(string)
	return path.Clean(chart)
}

func statesOf(t *testing.T, files fixture.Files) map[any]any {
	t.Helper()
	states := map[any]any{}
	for _, patch := range parseAll(t, files["order.yaml"]) {
		states[dig(patch, "metadata", "name")] = dig(patch, "metadata", "annotations", "aicr-bundler.github.io/state")
	}
	return states
}

func TestANewChartIsOutOfTheLiveHelmReleasesReach(t *testing.T) {
	t.Parallel()
	w := fluxRow(t)
	before := bundleForFlux(w)
	old := chartPathOf(t, before, "001-web")
	require.Equal(t, before["001-web/Chart.yaml"], before[old+"/Chart.yaml"])
	assert.NotContains(t, before, old+"/bundle-values.yaml")

	assert.Equal(t, old, chartPathOf(t, bundleForFlux(w, "--set=web:text=other"), "001-web"), "new values need no new chart")
	w.write(fixture.Files{"web/templates/more.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}"})
	after := bundleForFlux(w, "--set=web:text=other")
	assert.NoDirExists(t, w.path("bundle/"+old))
	assert.Contains(t, after, chartPathOf(t, after, "001-web")+"/templates/more.yaml")
	for name, text := range after {
		assert.NotContains(t, text, "reconcileStrategy", name)
	}
}

func TestAChangeGivesNewStatesToWhatWaitsForIt(t *testing.T) {
	t.Parallel()
	w := fluxRow(t)
	before := bundleForFlux(w)
	w.write(fixture.Files{"map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {a: b}}"})
	after := bundleForFlux(w)
	old, now := statesOf(t, before), statesOf(t, after)
	assert.Equal(t, []bool{true, false, false}, []bool{old["web"] == now["web"], old["map"] == now["map"], old["far"] == now["far"]})
	for name, text := range before {
		if strings.HasPrefix(name, "001-web/") || strings.HasPrefix(name, "003-far/") {
			assert.Equal(t, text, after[name], name)
		}
	}
	assert.NotEqual(t, now["far"], statesOf(t, bundleForFlux(w, "--set=web:text=other"))["far"], "new values count too")
}

func TestRenumberingChangesNothingThatFluxApplies(t *testing.T) {
	t.Parallel()
	w := fluxRow(t)
	before := bundleForFlux(w, "--parallel")
	w.write(fixture.Files{"recipe.yaml": strings.Replace(readFile(t, w.path("recipe.yaml")), "\n", "\n  - {name: first, namespace: apps, source: 'https://charts.example.com', version: 1.0.0}\n", 1)})
	after := bundleForFlux(w, "--parallel")
	assert.Equal(t, before["001-web/helmrelease.yaml"], after["002-web/helmrelease.yaml"])
	assert.Subset(t, statesOf(t, after), statesOf(t, before))
}

func TestTheCopyOfAChartIsWhatIsRendered(t *testing.T) {
	t.Parallel()
	w := fluxRow(t)
	copied := chartPathOf(t, bundleForFlux(w), "002-map")
	w.write(fixture.Files{
		"bundle/" + copied + "/templates/mine.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: read}}",
		"bundle/002-map/templates/mine.yaml":        "{apiVersion: v1, kind: ConfigMap, metadata: {name: ignored}}",
	})
	rendered := w.exits(0, "render", "bundle", "map").stdout
	assert.Contains(t, rendered, "name: read")
	assert.NotContains(t, rendered, "ignored")
}

func TestFluxRefusesAChartOnABranch(t *testing.T) {
	t.Parallel()
	for _, branch := range []string{"main", "refs/heads/next"} {
		w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: apps, source: '" + repoURL + "', path: web, tag: " + branch + "}]"})
		assert.Contains(t, w.exits(2, "bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle").stderr,
			"error: recipe.yaml:1: Flux would pass over each change to a chart on the branch "+branch+" that keeps the chart's version\n  fix: give a tag or a whole commit, or pass --vendor-charts\n")
	}
}

func TestAFluxBundleOfRelease2KeepsItsReleases(t *testing.T) {
	t.Parallel()
	w := overRelease2(t, "flux")
	// What makes a release the same one to Flux, and what it renders from.
	releases := func() map[string]any {
		found := map[string]any{}
		for name, text := range w.read("bundle") {
			if dir, file := path.Split(name); file == "helmrelease.yaml" {
				documents := parseAll(t, text)
				release := documents[len(documents)-1]
				for _, field := range []string{"releaseName", "targetNamespace", "storageNamespace", "valuesFrom"} {
					found[dir+field] = dig(release, "spec", field)
				}
				found[dir] = dig(release, "metadata")
			} else if strings.HasPrefix(dir, "00") || file == "sources.yaml" {
				found[name] = text
			}
		}
		return found
	}
	before, rendered := releases(), parseAll(t, w.exits(0, "render", "bundle", "job").stdout)
	require.Contains(t, slices.Collect(maps.Keys(before)), "001-web/releaseName")
	w.exits(0, strings.Fields("bundle -r recipe.yaml -d flux -o bundle "+strings.Join(release2Flags()["flux"], " "))...)
	assert.Equal(t, before, releases())
	assert.Equal(t, rendered, parseAll(t, w.exits(0, "render", "bundle", "job").stdout))
}

func TestAChartThatIsReadInPlaceDoesNotChangeWithItsValues(t *testing.T) {
	t.Parallel()
	w := fluxRow(t)
	bundleForFlux(w)
	w.write(fixture.Files{
		"bundle/001-web/helmrelease.yaml": "{kind: HelmRelease, metadata: {name: web, namespace: flux-system}, spec: {chart: {spec: {chart: ./001-web, reconcileStrategy: Revision}}}}",
		"web/templates/more.yaml":         "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}",
	})
	args := []string{"bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle", "--force", "--set=web:text=other"}
	assert.Contains(t, w.exits(2, args...).stderr, "error: recipe.yaml:2: web gets a new chart and new values at once. Its live release reads 001-web at each commit")
	w.exits(0, args[:len(args)-1]...)
}

func TestAComponentTellsFluxHowToApply(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"null.yaml": "{apiVersion: example.com/v1, kind: Shelf, metadata: {name: top}, spec: {disk: null}}",
		"recipe.yaml": `componentRefs:
  - {name: plain, ` + someChart + `}
  - {name: guest, ownsCRDs: false, ` + someChart + `}
  - {name: lax, argocd: {syncOptions: [ServerSideApply=false]}, ` + someChart + `}
  - {name: nulls, namespace: apps, rawManifestFiles: [null.yaml]}
`,
	})
	assert.Empty(t, w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "bundle").stderr)
	for dir, want := range map[string][]any{
		"001-plain": {"CreateReplace", "CreateReplace", nil, nil},
		"002-guest": {"Create", "Skip", nil, nil},
		"003-lax":   {"CreateReplace", "CreateReplace", false, "disabled"},
		"004-nulls": {"CreateReplace", "CreateReplace", false, "disabled"},
	} {
		spec := dig(parseAll(t, readFile(t, w.path("bundle/"+dir+"/helmrelease.yaml")))[1], "spec")
		assert.Equal(t, want, []any{dig(spec, "install", "crds"), dig(spec, "upgrade", "crds"), dig(spec, "install", "serverSideApply"), dig(spec, "upgrade", "serverSideApply")}, dir)
	}
}
