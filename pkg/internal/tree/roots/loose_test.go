package roots_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func TestWithoutAnApplicationWhatNothingIncludesIsChecked(t *testing.T) {
	t.Parallel()
	tree := treetest.Chart("chart", treetest.ConfigMap("'{{ .Values.name }}'")).With(treetest.Chart("chart/charts/sub", "")).With(treetest.Files{
		"chart/values-a.yaml": "name: first", "chart/values-b.yaml": "name: second",
		"base/kustomization.yaml": "resources: [map.yaml]", "base/map.yaml": treetest.ConfigMap("base"), "base/unlisted.yaml": treetest.ConfigMap("unlisted"),
		"env/dev/kustomization.yaml": "{resources: [../../base], namePrefix: dev-}", "env/prod/kustomization.yaml": "resources: [../../base, absent.yaml]",
		"part/kustomization.yaml": "kind: Component", "examples/map.yaml": treetest.ConfigMap("example"),
		"plain/a.yaml": treetest.ConfigMap("a"), "plain/b.yaml": treetest.ConfigMap("b"), "plain/settings.yaml": "colour: red",
	}).Walk(t)
	var said []string
	for _, line := range treetest.Deployed(tree) {
		said = append(said, line[:min(len(line), 25)])
	}
	assert.Equal(t, []string{"chart-values-a: first", "chart-values-b: second", "env-dev: dev-base", "env-prod: fails to render", "plain: a b"}, said)
	assert.Contains(t, tree.Assumptions[0], "is checked by itself")
}

func TestAGuessIsComparedOnlyWithAGuess(t *testing.T) {
	t.Parallel()
	loose := treetest.Files{"m/map.yaml": treetest.ConfigMap("a")}
	assert.Equal(t, []string{"m: a"}, treetest.Deployed(treetest.Changes(t, loose, loose).Before))
	rooted := loose.With(treetest.Files{"root.yaml": treetest.App{Name: "root", Path: "m"}.YAML()})
	_, err := treetest.Walker(t, walk.Options{}).WalkChanges(t.Context(), rooted.Open(t), loose.Open(t))
	assert.ErrorIs(t, err, roots.ErrNone)
}

func TestAnApplicationThatItsKustomizationLeavesOutIsNoRoot(t *testing.T) {
	t.Parallel()
	app := func(name, path string) string { return treetest.App{Name: name, Path: path}.YAML() }
	tree := treetest.Files{
		"apps/kustomization.yaml": "resources:\n- shop.yaml\n# - root.yaml\n# - retired.yaml\n#  - folder\n",
		"apps/root.yaml":          app("root", "apps"), "apps/shop.yaml": app("shop", "m"), "apps/retired.yaml": app("retired", "gone"), "apps/forgotten.yaml": app("forgotten", "gone"),
		"apps/folder/kustomization.yaml": "resources: [a.yaml]", "apps/folder/a.yaml": app("folder", "gone"),
		"other.yaml": app("other", "n"), "m/a.yaml": treetest.ConfigMap("a"), "n/b.yaml": treetest.ConfigMap("b"),
	}.Walk(t)
	assert.ElementsMatch(t, []string{"root: shop", "shop: a", "other: b"}, treetest.Deployed(tree))
	assert.Equal(t, map[string]string{"apps/forgotten.yaml": "apps/kustomization.yaml"}, tree.LeftOut)
}
