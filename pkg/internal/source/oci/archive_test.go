package oci

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestALinkStandsForTheFileThatItLeadsTo(t *testing.T) {
	t.Parallel()
	files := filetree.Tree{}
	files.Add("dir/file", []byte("text"))
	require.NoError(t, followLinks(files, map[string]string{"a": "b", "b": "dir/file", "dangling": "di", "ring": "ring"}, 8))
	assert.Equal(t, []string{"a", "b", "dir/file"}, files.Paths())
	assert.Equal(t, files["dir/file"], files["a"])
	require.ErrorIs(t, followLinks(files, map[string]string{"c": "a", "d": "a"}, 7), errTooLarge)
	for _, folder := range []string{"dir", "."} {
		require.ErrorIs(t, followLinks(files, map[string]string{"e": folder}, 8), ErrFolderLink)
	}
}
