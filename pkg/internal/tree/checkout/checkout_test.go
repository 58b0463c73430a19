package checkout_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

// clone returns a folder that holds files, all committed but for those that Git ignores.
func clone(t *testing.T, files treetest.Files, commands ...string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files.FS()))
	for _, command := range append([]string{"init -q -b main", "remote add origin " + treetest.Repo, "add -A", "commit -qm first"}, commands...) {
		repository := git.Repository{Dir: dir, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
		_, err := repository.Run(t.Context(), nil, strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		require.NoError(t, err)
	}
	return dir
}

func open(t *testing.T, dir string) *checkout.Checkout {
	t.Helper()
	files, err := checkout.Open(t.Context(), dir, nil)
	require.NoError(t, err)
	t.Cleanup(files.Close)
	return files
}

func TestABundleSeesTheRepositoryOnlyFromWhereItsRootSays(t *testing.T) {
	t.Parallel()
	root := treetest.App{Name: "root", Path: "gitops"}.YAML()
	dir := clone(t, treetest.Files{"gitops/app-of-apps.yaml": root, "copy/app-of-apps.yaml": root, "out/app-of-apps.yaml": root, "beside": "", ".gitignore": "out"})
	for folder, isInPlace := range map[string]bool{"gitops": true, "copy": false, "out": false} {
		files := open(t, filepath.Join(dir, folder))
		assert.True(t, filetree.Exists(files.FS, "gitops/app-of-apps.yaml"), folder)
		assert.Equal(t, isInPlace, filetree.Exists(files.FS, "beside"), folder)
		assert.Equal(t, "app-of-apps.yaml", files.Display(files.Start.Files[0].Path))
	}
}

func TestIdentifyingACheckoutLeavesItAsItWas(t *testing.T) {
	t.Parallel()
	files := open(t, clone(t, treetest.Files{"apps/a.yaml": ""}))
	known, err := files.Identified(t.Context(), []declared.Source{{RepoURL: "https://vendor.example.com/a.git", Path: "apps"}, {RepoURL: "git@git.example.com:gitops"}}, nil)
	require.NoError(t, err)
	assert.True(t, known.IsOwn(treetest.Repo))
	assert.False(t, known.IsOwn("https://vendor.example.com/a.git"))
	assert.False(t, files.IsOwn(treetest.Repo))
}

func TestARevisionIsTheWorkTreeOrACommitOrElsewhere(t *testing.T) {
	t.Parallel()
	files := open(t, clone(t, treetest.Files{"old": ""}, "tag v1", "checkout -qb topic", "mv old new"))
	for revision, want := range map[string]string{"": "new", "main": "new", "topic": "new", "v1": "old", "refs/tags/v1": "old", "unknown": "", "v1^{commit}": ""} {
		at, isAtHand := files.At(t.Context(), revision)
		if assert.Equal(t, want != "", isAtHand, revision); isAtHand {
			listed, err := files.List(at)
			require.NoError(t, err)
			assert.Equal(t, []string{want}, listed, revision)
		}
	}
}

func TestWhatGitIgnoresIsOnlyNamed(t *testing.T) {
	t.Parallel()
	files := open(t, clone(t, treetest.Files{".gitignore": "*.key", "a/b.key": "", "a/b.yaml": "", "a/c/d.key": ""}))
	_, err := fs.ReadFile(files.FS, "a/b.key")
	require.ErrorIs(t, err, git.ErrIgnored)
	assert.True(t, files.IsOnDisk("a/b.key"))
	assert.False(t, files.IsOnDisk(".git/config"))
	assert.Equal(t, []string{"a/b.key"}, files.IgnoredIn("a", false))
	assert.Equal(t, []string{"a/b.key", "a/c/d.key"}, files.IgnoredIn("a", true))
	require.NoError(t, fstest.TestFS(files.FS, "a/b.yaml"))
}
