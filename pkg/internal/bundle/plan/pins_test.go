package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
)

func TestPinsSayWhereTheyAreSet(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"data/registry.yaml": `components:
  - {name: web, helm: {defaultRepository: "https://charts.example.com", defaultVersion: 1.0.0}}
  - {name: db, helm: {defaultRepository: "https://charts.example.com"}}
  - {name: tree, kustomize: {defaultSource: "https://git.example.com/a.git", defaultTag: v1}}`,
		"data/overlays/base.yaml": "metadata: {name: base}\nspec: {componentRefs: [{name: db, version: 2.0.0}, {name: tree}]}",
		"data/overlays/leaf.yaml": "metadata: {name: leaf}\nspec: {componentRefs: [{name: db, version: 2.1.0}]}",
		"data/recipe.yaml":        "componentRefs:\n  - {name: web}\n  - {name: db, version: 2.2.0}\n  - {name: local, path: chart}",
		"ring.yaml":               "versions:\n  web: 1.1.0\n  db: 2.3.0",
		"site.yaml": `clusters:
  - {name: a, destination: {name: a}, overlay: leaf}
  - {name: b, destination: {name: b}, recipe: data/recipe.yaml}
  - {name: c, destination: {name: c}, recipe: data/recipe.yaml, pins: ring.yaml, versions: {db: 2.4.0}}`,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	loaded, err := plan.Load(plan.Request{Site: "site.yaml", DataDirs: []string{"data"}})
	require.NoError(t, err)
	defer loaded.Close()

	var got []string
	for _, cluster := range loaded.Clusters {
		for _, component := range cluster.Components {
			if pin := component.Pin(); pin.Place.Node != nil {
				assert.Equal(t, pin.Version, pin.Place.Node.Value)
				got = append(got, fmt.Sprint(cluster.Entry.Name, " ", component.Name, " ", pin.Version, " ", pin.Place.Position(), " ", pin.InData))
			}
		}
	}
	assert.Equal(t, []string{
		"a db 2.1.0 data/overlays/leaf.yaml:2 true",
		"a tree v1 data/registry.yaml:4 true",
		"b web 1.0.0 data/registry.yaml:2 true",
		"b db 2.2.0 data/recipe.yaml:3 false",
		"c web 1.1.0 ring.yaml:2 false",
		"c db 2.4.0 site.yaml:4 false",
	}, got)
}
