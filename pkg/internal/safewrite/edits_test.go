package safewrite

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

func TestEditsChangeAllFilesOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("ring", 0o755))
	var edits []Edit
	for _, name := range []string{"a", "b", filepath.Join("ring", "c")} {
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
		edits = append(edits, Edit{Name: name, Old: []byte("old"), New: []byte("new")})
	}
	assertAll := func(want ...string) {
		t.Helper()
		for i, edit := range edits {
			data, err := os.ReadFile(edit.Name)
			require.NoError(t, err)
			assert.Equal(t, want[i], string(data), edit.Name)
		}
		left, _ := filepath.Glob(".aicr-*")
		assert.Empty(t, left)
	}

	require.ErrorContains(t, applyEdits(t.Context(), edits, func(from, to string) error {
		if filepath.Base(to) == "c" {
			return os.ErrPermission
		}
		return os.Rename(from, to)
	}), "nothing was changed")
	assertAll("old", "old", "old")

	require.Error(t, Edits(t.Context(), append(edits[:3:3], Edit{Name: filepath.Join("gone", "d")})))
	assertAll("old", "old", "old")

	require.NoError(t, os.WriteFile("b", []byte("mine"), 0o600))
	assert.True(t, problem.Is(Edits(t.Context(), edits)))
	assertAll("old", "mine", "old")

	edits[1].Old = []byte("mine")
	require.NoError(t, Edits(t.Context(), edits))
	assertAll("new", "new", "new")
}
