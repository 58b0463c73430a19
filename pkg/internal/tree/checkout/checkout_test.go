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

func TestTheWorkTreeStandsForTheBranchUnderReview(t *testing.T) {
	t.Parallel()
	dir := clone(t, treetest.Files{"old": ""}, "tag v1", "update-ref refs/remotes/origin/develop HEAD", "branch stable", "checkout -qb topic", "mv old new")
	standsFor := func(files *checkout.Checkout, revision string) bool {
		at, _ := files.At(t.Context(), revision)
		return at.InCheckout
	}
	for followed, want := range map[string]bool{"develop": true, "develop develop": true, "develop stable": false, "v1": false} {
		var sources []declared.Source
		for revision := range strings.FieldsSeq(followed) {
			sources = append(sources, declared.Source{RepoURL: treetest.Repo, TargetRevision: revision})
		}
		known, err := open(t, dir).Identified(t.Context(), sources, nil)
		require.NoError(t, err)
		assert.Equal(t, want, standsFor(known, sources[0].TargetRevision), followed)
	}
	for base, want := range map[string]string{"origin/develop": "develop", "stable": "stable", "v1": "", "HEAD": ""} {
		old, err := checkout.OpenAt(t.Context(), dir, base, nil)
		require.NoError(t, err)
		t.Cleanup(old.Close)
		for _, revision := range []string{"develop", "stable", "v1"} {
			assert.Equal(t, revision == want, standsFor(open(t, dir).ChangeOf(old), revision), "%s from %s", revision, base)
			assert.Equal(t, revision == want, standsFor(old, revision), "%s at %s", revision, base)
		}
	}
}

func TestTheBaseIsReadWhereItLay(t *testing.T) {
	t.Parallel()
	bundle := func(dir string) treetest.Files {
		return treetest.Files{dir + "/app-of-apps.yaml": treetest.App{Name: "root", Path: dir}.YAML(), dir + "/provenance.yaml": "", dir + "/clusters/a/provenance.yaml": ""}
	}
	files := bundle("east").With(bundle("west")).With(treetest.Files{"infra/.keep": "", "root.yaml": treetest.App{Name: "own", Path: "apps"}.YAML()})
	rootsAt := func(top, dir string, roots ...string) (paths []string, err error) {
		old, err := checkout.OpenAt(t.Context(), filepath.Join(top, dir), "HEAD", nil, roots...)
		if err != nil {
			return nil, err
		}
		defer old.Close()
		for _, file := range old.Start.Files {
			paths = append(paths, file.Path)
		}
		return paths, nil
	}
	for _, c := range []struct{ moves, dir, root, want string }{
		{moves: "mv east north", dir: "north", want: "east/app-of-apps.yaml"},
		{moves: "mv east west infra", dir: "infra/west", want: "west/app-of-apps.yaml"},
		{moves: "mv root.yaml infra", dir: ".", root: "infra/root.yaml", want: "root.yaml"},
		{moves: "mv east/clusters/a north", dir: "north"},
	} {
		paths, err := rootsAt(clone(t, files, c.moves), c.dir, strings.Fields(c.root)...)
		require.NoError(t, err, c.moves)
		assert.Equal(t, c.want, strings.Join(paths, " "), c.moves)
	}
	_, err := rootsAt(clone(t, files, "mv east north", "mv west south"), "north")
	assert.ErrorContains(t, err, "may have been any of east/provenance.yaml, west/provenance.yaml")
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
