package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestAConfinedFolderFollowsNoLinkOutOfIt(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	require.NoError(t, os.CopyFS(top, fstest.MapFS{"private": {}, "bundle/own": {}}))
	dir := Confined(filepath.Join(top, "bundle"))
	require.NoError(t, fstest.TestFS(dir, "own"))
	require.NoError(t, os.Symlink("../private", filepath.Join(top, "bundle", "link")))
	_, err := fs.ReadFile(dir, "link")
	require.ErrorContains(t, err, "escapes")
}
