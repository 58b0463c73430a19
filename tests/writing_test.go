package tests

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// manyComponents returns a recipe of manifest-only components, named from first on.
func manyComponents(first, count int) fixture.Files {
	recipe := []string{"componentRefs:"}
	for i := range count {
		recipe = append(recipe, fmt.Sprintf("- {name: c%d, namespace: n%[1]d, manifestFiles: [cm.yaml]}", first+i))
	}
	return fixture.Files{"recipe.yaml": strings.Join(recipe, "\n"), "cm.yaml": configMap("a", "a: b")}
}

func freshBundle(t *testing.T, input fixture.Files) fixture.Files {
	t.Helper()
	w := newWorkspace(t, input)
	w.bundle()
	return w.read("bundle")
}

// The output package stops a run at every step. This kills the real process,
// as soon as a file shows that it has reached a phase.
func TestKilledRunIsMendedByTheNext(t *testing.T) {
	t.Parallel()
	mine := fixture.Files{"notes.md": "mine", "001-c0/notes.md": "mine"}
	want := merged(freshBundle(t, manyComponents(2, 60)), mine)
	for _, phase := range []string{".aicr-staging", ".aicr-unfinished", "001-c1"} {
		t.Run(phase, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, manyComponents(0, 60))
			w.bundle()
			mine.Write(t, w.path("bundle"))
			old := w.read("bundle")

			w.write(manyComponents(1, 60))
			command, ended := w.command("aicr", bundleArgs()...), make(chan error, 1)
			require.NoError(t, command.Start())
			go func() { ended <- command.Wait() }()
			for reached := false; !reached && len(ended) == 0; {
				_, err := os.Stat(w.path("bundle/" + phase))
				reached = err == nil
			}
			_ = command.Process.Kill() // it may have ended first
			t.Log("the run ended with", <-ended)

			left := w.read("bundle")
			maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasPrefix(name, ".aicr-staging/") })
			if _, halfWritten := left[".aicr-unfinished"]; halfWritten {
				w.exits(1, "verify", "bundle")
				w.exits(1, bundleArgs("--check")...)
			} else {
				assert.Contains(t, []fixture.Files{old, merged(freshBundle(t, manyComponents(1, 60)), mine)}, left)
			}
			w.write(manyComponents(2, 60))
			w.bundle()
			assert.Equal(t, want, w.read("bundle"))
		})
	}
}

func TestRunsOnOneFolderTakeTurns(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, nil)
	var candidates []fixture.Files
	for i := range 3 {
		manyComponents(i, 40).Write(t, w.path(fmt.Sprint(i)))
		candidates = append(candidates, freshBundle(t, manyComponents(i, 40)))
	}
	var runs sync.WaitGroup
	for i := range candidates {
		runs.Go(func() {
			got := w.try("bundle", "-r", fmt.Sprint(i, "/recipe.yaml"), "-d", "argocd", "--repo", repoURL, "-o", "bundle")
			assert.Zero(t, got.code, got.stderr)
		})
	}
	runs.Wait()
	assert.Contains(t, candidates, w.read("bundle"))
}

func TestFoldersWidenPast999(t *testing.T) {
	t.Parallel()
	recipe := []string{"componentRefs:"}
	for i := range 1000 {
		recipe = append(recipe, fmt.Sprintf("- {name: c%d, namespace: a, source: 'https://charts.example.com', version: 1.0.0}", i))
	}
	files := freshBundle(t, fixture.Files{"recipe.yaml": strings.Join(recipe, "\n")})
	for dir, wave := range map[string]string{"0001-c0": "0", "1000-c999": "999"} {
		assert.Equal(t, wave, dig(parse(t, files[dir+"/application.yaml"]), "metadata", "annotations", waveAnnotation))
	}
}

func TestUpgradeFromAICRsLayout(t *testing.T) {
	t.Parallel()
	application := func(name string) string {
		return app(name, 0, "sources: [{repoURL: 'https://charts.example.com', chart: "+name+", helm: {valueFiles: [$values/"+name+"/values.yaml]}}, {repoURL: '{{ .RepoURL }}', ref: values}]")
	}
	theirs := fixture.Files{"web/application.yaml": application("web"), "web/values.yaml": "---\n", "app-of-apps.yaml": "root\n", "README.md": "theirs\n"}
	var record strings.Builder
	for name, content := range theirs {
		fmt.Fprintf(&record, "%x  %s\n", sha256.Sum256([]byte(content)), name)
	}
	input := fixture.Files{"recipe.yaml": chartRecipe("https://charts.example.com", "1.0.0")}
	w := newWorkspace(t, input)
	mine := fixture.Files{"mine/application.yaml": app("mine", 0, "source: {OWN, path: mine}")}
	merged(theirs, mine, fixture.Files{"checksums.txt": record.String(), "stale/application.yaml": application("stale")}).Write(t, w.path("bundle"))

	// AICR leaves the folder of a disabled component behind, and does not list it.
	assert.Equal(t, "error: bundle/stale/application.yaml: is an old Application that checksums.txt does not list, and the root would still deploy it\n"+
		"  fix: delete it, or pass --force to have it deleted\n", w.exits(2, bundleArgs()...).stderr)
	require.NoError(t, os.RemoveAll(w.path("bundle/stale")))
	w.bundle()
	assert.Equal(t, merged(freshBundle(t, input), mine), w.read("bundle"))
	assert.NoDirExists(t, w.path("bundle/web"))
}
