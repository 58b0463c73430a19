package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func commitAll(t *testing.T, dir string, files fstest.MapFS) {
	t.Helper()
	require.NoError(t, os.CopyFS(dir, files))
	for _, command := range []string{"init -q", "add -A", "commit -qm first"} {
		repository := Repository{Dir: dir, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
		_, err := repository.Run(t.Context(), nil, strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		require.NoError(t, err)
	}
}

func TestAWorkTreeAndItsCommitHoldTheSame(t *testing.T) {
	t.Parallel()
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	dir := t.TempDir()
	commitAll(t, dir, fstest.MapFS{
		".gitignore": {Data: []byte("*.key")}, "a/file": {Data: []byte("text")}, "a/b.key": {},
		"to-file": link("a/file"), "to-a": link("a"), "to-key": link("a/b.key"), "to-git": link(".git"), "up": link(".."), "absolute": link(dir), "ring": link("ring"),
	})
	tree, err := OpenWorkTree(t.Context(), filepath.Join(dir, "a"))
	require.NoError(t, err)
	defer tree.Close()
	snapshot, err := Repository{Dir: dir}.Snapshot(t.Context(), "HEAD")
	require.NoError(t, err)
	defer snapshot.Close()
	for _, files := range []fs.FS{tree, snapshot} {
		for _, name := range []string{"a/file", "to-file", "to-a/file"} {
			text, err := fs.ReadFile(files, name)
			require.NoError(t, err, name)
			assert.Equal(t, "text", string(text))
		}
		for _, name := range []string{"a/b.key", "to-key", "to-a/b.key", ".git/config", "to-git/config", "absolute/a/file", "up/" + filepath.Base(dir) + "/a/file", "ring"} {
			_, err := fs.ReadFile(files, name)
			require.Error(t, err, name)
		}
		listed, err := fs.Glob(files, "to-a/*")
		require.NoError(t, err)
		assert.Equal(t, []string{"to-a/file"}, listed)
	}
}

func TestAWorkTreeHasWhatIsNotYetCommitted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commitAll(t, dir, fstest.MapFS{"gone/file": {}, "was-a-file": {}, "stays": {}})
	require.NoError(t, errors.Join(os.RemoveAll(filepath.Join(dir, "gone")), os.Remove(filepath.Join(dir, "was-a-file"))))
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"was-a-file/new": {}, "new\tname": {}}))
	tree, err := OpenWorkTree(t.Context(), dir)
	require.NoError(t, err)
	defer tree.Close()
	require.NoError(t, fstest.TestFS(tree, "stays", "was-a-file/new", "new\tname"))
	_, err = fs.Stat(tree, "gone")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestOfARepositoryWithinAWorkTreeOnlyASubmoduleIsRead(t *testing.T) {
	t.Parallel()
	dir, inner := t.TempDir(), fstest.MapFS{".gitignore": {Data: []byte("*.key")}, "file": {}, "b.key": {}}
	commitAll(t, filepath.Join(dir, "submodule"), inner)
	commitAll(t, dir, fstest.MapFS{"file": {}})
	commitAll(t, filepath.Join(dir, "other"), inner)
	tree, err := OpenWorkTree(t.Context(), dir)
	require.NoError(t, err)
	defer tree.Close()
	for name, isRead := range map[string]bool{"submodule/file": true, "submodule/b.key": false, "submodule/.git/config": false, "other/file": false} {
		_, err := fs.ReadFile(tree, name)
		assert.Equal(t, isRead, err == nil, name)
	}
}

func TestAnIgnoredFolderIsReadWholeOnlyIfGitHoldsNothingInIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commitAll(t, dir, fstest.MapFS{"held/committed": {}})
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{".gitignore": {Data: []byte("*")}, "held/file": {}, "free/file": {}}))
	for folder, isRead := range map[string]bool{"free": true, "held": false} {
		tree, err := OpenWorkTree(t.Context(), filepath.Join(dir, folder))
		require.NoError(t, err)
		_, err = fs.ReadFile(tree, folder+"/file")
		assert.Equal(t, isRead, err == nil, folder)
		require.NoError(t, tree.Close())
	}
}
