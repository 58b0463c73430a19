package tests

import (
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const release1 = "testdata/release1/"

func TestProgramForRelease1StillWorks(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, nil)
	program := filepath.Join(t.TempDir(), "program")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./"+release1+"program").CombinedOutput()
	require.NoError(t, err, "%s", out)

	out, err = w.command(program).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, readFile(t, release1+"program.txt"), string(out))

	out, err = w.command(program, "api").CombinedOutput()
	require.NoError(t, err, "%s", out)
	today := strings.Split(string(out), "\n")
	lost := slices.DeleteFunc(strings.Split(readFile(t, release1+"api.txt"), "\n"), func(line string) bool { return slices.Contains(today, line) })
	assert.Empty(t, lost, "these parts of the API are gone or have changed")
}

func TestFormat1BundleRegeneratesWithoutAChange(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"argocd": {"--repo", repoURL},
		"vendored": {
			"--vendor-charts", "--argocd-sync-retry-limit", "-1", "--repo", repoURL, "--revision", "release", "--repo-path", "clusters/prod/", "--app-name", "prod",
			"--argocd-namespace", "gitops", "--argocd-project", "platform", "--argocd-destination-name", "prod", "--argocd-name-prefix", "prod-",
			"--argocd-cascade-delete", "--argocd-revision-history-limit", "0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, kustomization, charts := publish(t, readArchive(t, release1+"every-shape.txtar"))
			if name == "vendored" {
				flags = append(flags, charts...)
			}
			assertRegenerates(w, name, slices.Concat([]string{"-r", "recipe.yaml", "-d", "argocd"}, flags, kustomization), charts)
		})
	}
	t.Run("site", func(t *testing.T) {
		t.Parallel()
		assertRegenerates(newWorkspace(t, readArchive(t, release1+"site-input.txtar")), "site", []string{"--site", "site.yaml"}, nil)
	})
}

// assertRegenerates runs aicr bundle, without --force, over a bundle of release 1.
func assertRegenerates(w *workspace, name string, bundleFlags, renderFlags []string) {
	t := w.t
	state := func() (applications map[string]object, rendered []object) {
		files := w.read("bundle")
		maps.DeleteFunc(files, func(name, _ string) bool {
			return !slices.Contains([]string{"application.yaml", "app-of-apps.yaml", "project.yaml"}, path.Base(name))
		})
		applications = map[string]object{}
		for name, text := range files {
			applications[name] = parse(t, text)
		}
		return applications, sorted(t, parseAll(t, w.exits(0, append([]string{"render", "bundle"}, renderFlags...)...).stdout))
	}
	readArchive(t, release1+name+".txtar").Write(t, w.path("bundle"))
	applicationsBefore, renderedBefore := state()
	require.Greater(t, len(renderedBefore), len(applicationsBefore))

	w.exits(0, append([]string{"bundle", "-o", "bundle"}, bundleFlags...)...)
	applications, rendered := state()
	assert.Equal(t, applicationsBefore, applications)
	assert.Equal(t, renderedBefore, rendered)
}
