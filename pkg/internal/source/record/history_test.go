package record

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

func TestHistoryHasTheLastPinOfEachVersion(t *testing.T) {
	for _, folder := range []string{".", "deploy/a [b]*"} {
		top := t.TempDir()
		dir := filepath.Join(top, folder)
		require.NoError(t, os.MkdirAll(dir, 0o755))
		run := func(args ...string) {
			t.Helper()
			_, err := git.Repository{Dir: top, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}.Run(t.Context(), nil,
				append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
			require.NoError(t, err)
		}
		web := func(version string) fetch.Reference {
			return fetch.Reference{Source: "https://charts.example.com", Chart: "web", Version: version}
		}
		commit := func(cluster, version, sum string) {
			t.Helper()
			text, err := Provenance{Deployer: "argocd", Pins: []fetch.Pin{{Reference: web(version), SHA256: sum}}}.Encode("")
			require.NoError(t, err)
			require.NoError(t, filetree.Tree{cluster + ProvenanceFile: filetree.NewFile(text)}.WriteTo(dir))
			run("add", "--all")
			run("commit", "--message=change")
		}
		sumOf := func(cluster, version string) string {
			sum, err := (&History{Records: InGit(dir, "clusters")}).Of(cluster)(t.Context(), web(version))
			require.NoError(t, err)
			return sum
		}

		assert.Empty(t, sumOf("", "1.0.0"), "there is no clone")
		run("init")
		assert.Empty(t, sumOf("", "1.0.0"), "there is no commit")
		commit("", "0.9.0", "root")
		commit("", "1.0.0", "first")
		commit("", "1.0.0", "accepted")
		commit("", "2.0.0", "two")
		commit("clusters/east/", "1.0.0", "east")
		commit("clusters/west/", "1.0.0", "west")
		commit("other/", "3.0.0", "of another bundle")
		run("rm", "-r", ".")
		run("commit", "--message=remove")

		assert.Equal(t, []string{"root", "accepted", "east", "two", "west", ""}, []string{
			sumOf("", "0.9.0"), sumOf("", "1.0.0"), sumOf("clusters/east", "1.0.0"), sumOf("clusters/east", "2.0.0"), sumOf("clusters/new", "1.0.0"), sumOf("", "3.0.0"),
		}, folder)
	}
}
