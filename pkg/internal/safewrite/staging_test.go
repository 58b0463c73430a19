package safewrite

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGitSeesNothingThatIsStaged(t *testing.T) {
	root, err := os.OpenRoot(t.TempDir())
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, StartStaging(root))
	require.NoError(t, root.Mkdir(Staged("001-a"), 0o755))
	for _, name := range []string{"README.md", ".gitignore", "001-a/.gitignore", "001-a/Chart.yaml"} {
		require.NoError(t, root.WriteFile(Staged(name), []byte("!*\n"), 0o644))
	}
	for _, args := range [][]string{{"init", "--quiet"}, {"status", "--porcelain", "--untracked-files=all"}} {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root.Name()}, args...)...).Output()
		require.NoError(t, err)
		assert.Empty(t, string(out))
	}
	require.NoError(t, EndStaging(root))
	assert.NoDirExists(t, root.Name()+"/"+StagingDir)
}
