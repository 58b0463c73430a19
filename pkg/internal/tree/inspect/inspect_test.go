package inspect_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/inspect"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func example() treetest.Files {
	return treetest.Files{
		"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "apps/web.yaml": treetest.App{Name: "web", Path: "web", Metadata: treetest.Wave(2), Spec: "syncPolicy: {automated: {prune: true}}"}.YAML(),
		"web/map.yaml": treetest.ConfigMap("map"), "old/deep/map.yaml": treetest.ConfigMap("map"), "docs/README.md": "",
	}
}

func TestRowsGoFromTheRootDown(t *testing.T) {
	t.Parallel()
	tree := example().Walk(t)
	rows := inspect.Rows(tree)
	require.Len(t, rows, 2)
	assert.True(t, rows[0].IsRoot)
	assert.Equal(t, overview.Row{
		Name: "web", Parent: "root", Depth: 1, Wave: 2, Cluster: "in-cluster", Namespace: "shop", SyncPolicy: "auto,prune", File: "apps/web.yaml",
		Sources: []overview.Source{{Repository: treetest.Repo, Path: "web"}},
	}, rows[1])
	assert.Equal(t, []string{"old"}, inspect.Unselected(tree))
}

func TestARenderingReplacesOnlyAnEarlierOne(t *testing.T) {
	t.Parallel()
	tree, dir := example().Walk(t), t.TempDir()
	require.NoError(t, inspect.WriteObjects(dir, tree.Units))
	web, err := inspect.Select(tree, []string{"web"})
	require.NoError(t, err)
	require.NoError(t, inspect.WriteObjects(dir, web))
	assert.FileExists(t, filepath.Join(dir, "web.yaml"))
	assert.NoFileExists(t, filepath.Join(dir, "root.yaml"))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "mine.yaml"), nil, 0o644))
	require.ErrorContains(t, inspect.WriteObjects(dir, web), "was not written by aicr render")
	_, err = inspect.Select(tree, []string{"wbe"})
	require.ErrorContains(t, err, `unknown Application "wbe"`)
}
