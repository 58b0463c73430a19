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
		at, isAtHand := files.At(t.Context(), checkout.Read{Revision: revision, Path: "new"})
		if assert.Equal(t, want != "", isAtHand, revision); isAtHand {
			listed, err := files.List(at)
			require.NoError(t, err)
			assert.Equal(t, []string{want}, listed, revision)
		}
	}
}

func TestTheWorkTreeStandsForAnyBranchWhosePathItHas(t *testing.T) {
	t.Parallel()
	dir := clone(t, treetest.Files{"shop/a": ""}, "tag v1", "update-ref refs/remotes/origin/develop HEAD", "branch stable")
	for _, c := range []struct {
		base, published, revision, path string
		want                            bool
	}{
		{"HEAD", "", "develop", "shop", true},
		{"HEAD", "", "refs/heads/stable", "shop", true},
		{"HEAD", "", "develop", "forum", false},
		{"HEAD", "", "develop", ".", false},
		{"HEAD", "", "v1", "shop", false},
		{"HEAD", "develop", "develop", "shop", false},
		{"HEAD", "develop", "stable", "shop", true},
		{"origin/develop", "develop", "develop", "forum", true},
		{"v1", "", "v1", "shop", false},
	} {
		old, err := checkout.OpenAt(t.Context(), dir, c.base, nil)
		require.NoError(t, err)
		t.Cleanup(old.Close)
		current := open(t, dir)
		for _, side := range []*checkout.Checkout{old.Beside(current), current.Beside(old)} {
			at, _ := side.Settled(map[checkout.Read]bool{{Revision: c.published, Path: c.path}: false}).At(t.Context(), checkout.Read{Revision: c.revision, Path: c.path})
			assert.Equal(t, c.want, at.InCheckout, c)
		}
	}
}

func TestABundleIsReadWhereItLay(t *testing.T) {
	t.Parallel()
	bundle := func(dir string) treetest.Files {
		return treetest.Files{dir + "/app-of-apps.yaml": treetest.App{Name: "root", Path: dir}.YAML(), dir + "/provenance.yaml": ""}
	}
	files := bundle("east").With(bundle("east/clusters/a")).With(bundle("west")).With(treetest.Files{"infra/.keep": ""})
	for _, c := range []struct{ moves, dir, want string }{
		{"mv east north", "north", "east"},
		{"mv east north", "north/clusters/a", "east/clusters/a"},
		{"mv east west infra", "infra/west", "west"},
		{"mv east/clusters/a north", "north", "north"},
	} {
		top := clone(t, files, c.moves)
		old, err := checkout.OpenAt(t.Context(), filepath.Join(top, c.dir), "HEAD", nil)
		require.NoError(t, err, c)
		t.Cleanup(old.Close)
		assert.Equal(t, filepath.Join(top, c.want), old.Dir, c)
		assert.Equal(t, c.want != c.dir, len(old.Start.Files) == 1, c)
	}
	_, err := checkout.OpenAt(t.Context(), filepath.Join(clone(t, files, "mv east north", "mv west south"), "north"), "HEAD", nil)
	assert.ErrorContains(t, err, "may have been any of east, west")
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
