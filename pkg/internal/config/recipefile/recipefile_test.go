package recipefile

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

type composer = func(Origin) (*recipe.Recipe, error)

func catalogWith(t *testing.T, version string) composer {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, filetree.Tree{
		"overlays/base.yaml": filetree.NewFile([]byte(`{metadata: {name: base}, spec: {componentRefs: [{name: web, namespace: a, source: "https://charts.example.com", version: ` + version + `}]}}`)),
		"overlays/bare.yaml": filetree.NewFile([]byte(`{metadata: {name: bare}, spec: {componentRefs: [{name: web, namespace: b}]}}`)),
		"overlays/metal.yaml": filetree.NewFile([]byte(`{apiVersion: aicr.run/v1beta2, metadata: {name: metal}, spec: {criteria: {service: metal}, profile: {name: size, default: s, values: {
  s: {componentRefs: [{name: web, overrides: {replicas: 1}}]}, l: {componentRefs: [{name: web, overrides: {replicas: 3}}]}}}}}`)),
	}.WriteTo(dir))
	catalog, err := recipe.LoadLayers(dir)
	require.NoError(t, err)
	return func(origin Origin) (*recipe.Recipe, error) {
		composed, _, err := catalog.Compose(recipe.Query{Criteria: origin.Criteria, Overlay: origin.Overlay, Profile: origin.Profile})
		return composed, err
	}
}

func TestOnlyAnUntouchedRecipeIsReplaceable(t *testing.T) {
	t.Chdir(t.TempDir())
	catalog, newer := catalogWith(t, "1.0.0"), catalogWith(t, "2.0.0")
	isReplaceable := func(text string, catalog composer) bool {
		require.NoError(t, os.WriteFile("recipe", []byte(text), 0o600))
		return CheckReplaceable("recipe", catalog) == nil
	}
	require.NoError(t, CheckReplaceable("absent", catalog))
	assert.True(t, isReplaceable("", catalog))
	assert.False(t, isReplaceable("{no YAML", catalog))
	assert.False(t, isReplaceable("componentRefs: [{name: mine}]\n", catalog))

	for _, origin := range []Origin{{Overlay: "bare"}, {Criteria: recipe.Criteria{Service: "metal"}, Profile: "size=l"}} {
		for _, format := range []string{"yaml", "json"} {
			composed, err := catalog(origin)
			require.NoError(t, err)
			plain, err := Encode(composed, format)
			require.NoError(t, err)
			_, err = recipe.Parse("recipe", []byte(seal(plain)))
			require.NoError(t, err)

			assert.True(t, isReplaceable(seal(plain), newer))
			assert.False(t, isReplaceable(plain, newer), "without a checksum, a new catalogue looks like an edit")
			for _, text := range []string{plain, seal(plain)} {
				assert.True(t, isReplaceable(text, catalog))
				assert.True(t, isReplaceable("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), catalog))
				assert.False(t, isReplaceable(strings.Replace(text, "1.0.0", "1.0.1", 1), catalog))
				assert.False(t, isReplaceable(strings.Replace(text, "\n", " # mine\n", 1), catalog))
			}
		}
	}
}
