package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAChangeBesideOrWithinARandomValueShows(t *testing.T) {
	t.Parallel()
	const text = `printf "id=%s word=%s" (randAlphaNum 12) .Values.word`
	for template, want := range map[string]string{
		treetest.Object("v1", "ConfigMap", "a", "data: {key: '{{ "+text+" }}'}"):             "+  key: id=(differs on each render) word=hunter3",
		treetest.Object("v1", "Secret", "a", "data: {key: '{{ "+text+" | b64enc }}'}"):       "+  key: (hidden, changed)",
		treetest.Object("v1", "ConfigMap", "a", "data: {key: '{{ "+text+" | sha256sum }}'}"): "it may have changed in what differs on each render",
	} {
		with := func(word, version string) treetest.Files {
			return state(treetest.App{Name: "a"}, "").With(treetest.Chart("m", template)).With(treetest.Files{
				"m/values.yaml": "word: " + word, "m/Chart.yaml": "{apiVersion: v2, name: chart, version: " + version + "}",
			})
		}
		assert.Empty(t, compare(t, with("hunter2", "1.0.0"), with("hunter2", "1.0.1")).Changes, want)
		shown := diff.Layout{Full: true}.Text(compare(t, with("hunter2", "1.0.0"), with("hunter3", "1.0.0")))
		assert.Contains(t, shown, want)
		assert.Equal(t, strings.Contains(want, "hunter"), strings.Contains(shown, "hunter"), shown)
	}
}

func TestOnlyAGeneratedApplicationHasALayout(t *testing.T) {
	t.Parallel()
	plain := treetest.App{Name: "a", Path: "m", Metadata: treetest.Wave(1), Spec: "syncPolicy: {syncOptions: []}"}
	for want, c := range map[string]struct {
		edit     func(*treetest.App)
		isLayout bool
	}{
		"sync-wave":            {func(a *treetest.App) { a.Metadata = treetest.Wave(2) }, true},
		"path: other":          {func(a *treetest.App) { a.Path = "other" }, true},
		"ServerSideApply=true": {func(a *treetest.App) { a.Spec = "syncPolicy: {syncOptions: [ServerSideApply=true]}" }, false},
		"limit: 3":             {func(a *treetest.App) { a.Spec = "syncPolicy: {syncOptions: [], retry: {limit: 3}}" }, false},
	} {
		for _, marker := range []string{"", yamldoc.Marker("the recipe")} {
			with := func(app treetest.App) treetest.Files {
				return state(treetest.App{}, "").With(treetest.Files{"apps/application.yaml": marker + app.YAML(), "other/all.yaml": treetest.ConfigMap("stays")})
			}
			edited := plain
			c.edit(&edited)
			if changes := compare(t, with(plain), with(edited)).Changes; marker != "" && c.isLayout {
				assert.Empty(t, changes, want)
			} else if assert.Len(t, changes, 1, want) {
				assert.Contains(t, changes[0].Patch, want)
			}
		}
	}
}

func TestTheValuesOfASourceAreNeverShown(t *testing.T) {
	t.Parallel()
	with := func(word string) treetest.Files {
		source := "helm: {values: 'a: " + word + "', valuesObject: {b: " + word + "}, parameters: [{name: c, value: " + word + "}]}"
		return state(treetest.App{Name: "a", Source: source}, "").With(treetest.Chart("m", treetest.ConfigMap("a")))
	}
	changes := compare(t, with("hunter2"), with("hunter3")).Changes
	require.Len(t, changes, 1)
	assert.Equal(t, 3, strings.Count(changes[0].Patch, "(hidden, changed)"))
	assert.NotContains(t, changes[0].Patch, "hunter")
}
