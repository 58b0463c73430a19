package tests

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// private stands in every file that no branch may bring to light.
const private = "hunter2"

func (w *workspace) link(links map[string]string) {
	w.t.Helper()
	for name, target := range links {
		require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		require.NoError(w.t, os.RemoveAll(w.path(name)))
		require.NoError(w.t, os.Symlink(target, w.path(name)))
	}
}

func (w *workspace) printed(args ...string) string {
	w.t.Helper()
	got := w.try(args...)
	return got.stdout + got.stderr
}

func TestABranchReadsOnlyWhatACommitWouldHold(t *testing.T) {
	t.Parallel()
	const generator = "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {" +
		"generators: [{git: {repoURL: '" + repoURL + "', files: [{path: link.yaml}]}}], " +
		"template: {metadata: {name: '{{text}}'}, spec: {destination: {name: a}, source: {repoURL: '" + repoURL + "', path: say}}}}}"
	root := func(source string) fixture.Files {
		return fixture.Files{"root.yaml": appWith("a", "a", ownSource(source))}
	}
	// In each way, TARGET is a file's path from the top, and links lead to it.
	ways := map[string]struct {
		files fixture.Files
		links map[string]string
	}{
		"value file":        {files: root("path: say, helm: {valueFiles: [/TARGET]}")},
		"file parameter":    {files: root("path: say, helm: {fileParameters: [{name: text, path: ../TARGET}]}")},
		"linked value file": {root("path: say, helm: {valueFiles: [/up/TARGET]}"), map[string]string{"up": "."}},
		"Jsonnet":           {files: merged(root("path: lib"), fixture.Files{"lib/a.jsonnet": `error importstr "../TARGET"`})},
		"Kustomize":         {merged(root("path: k"), fixture.Files{"k/kustomization.yaml": "configMapGenerator: [{name: a, files: [f]}]"}), map[string]string{"k/f": "../TARGET"}},
		"chart file":        {merged(root("path: say"), fixture.Files{"say/templates/map.yaml": mapSaying(`{{ .Files.Get "f" | quote }}`)}), map[string]string{"say/f": "../TARGET"}},
		"Git generator":     {fixture.Files{"root.yaml": generator}, map[string]string{"link.yaml": "TARGET"}},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const text = "text: " + private
			w := newClone(t, merged(sayingChart("say"), fixture.Files{".gitignore": "ignored.yaml", "ignored.yaml": text, "committed.yaml": text}))
			w.write(fixture.Files{".git/token.yaml": text})
			for _, target := range []string{"committed.yaml", "ignored.yaml", ".git/token.yaml"} {
				files, links := maps.Clone(way.files), maps.Clone(way.links)
				for _, texts := range []map[string]string{files, links} {
					for name, text := range texts {
						texts[name] = strings.ReplaceAll(text, "TARGET", target)
					}
				}
				w.write(files)
				w.link(links)
				w.runGit("add -A")
				printed := w.printed("render", ".", "--offline")
				assert.Equal(t, target == "committed.yaml", strings.Contains(printed, private), "%s: %s", target, printed)
			}
		})
	}
}

func TestABranchReadsNoOtherRepositoryOrStash(t *testing.T) {
	t.Parallel()
	other := newClone(t, fixture.Files{"m/map.yaml": mapSaying(private), "m/kustomization.yaml": "resources: [map.yaml]"})
	w := newClone(t, fixture.Files{".gitignore": "m/", "m/map.yaml": mapSaying(private), "k/kustomization.yaml": "resources: ['file://" + other.dir + "//m?ref=main']"})
	w.runGit("stash -q --all")
	for _, source := range []string{ownSource("path: k"), "source: {repoURL: 'file://" + other.dir + "', path: m}"} {
		w.write(fixture.Files{"root.yaml": appWith("a", "a", source)})
		assert.Contains(t, w.exits(3, "render", ".").stderr, "to which no --chart-mirror leads")
		assert.Contains(t, w.printed("render", ".", "--chart-mirror", "https://git.example.com/other=file://"+other.dir), private)
	}
	w.write(fixture.Files{"root.yaml": appWith("a", "a", ownSource("path: m, targetRevision: 'stash^3'"))})
	assert.NotContains(t, w.printed("render", ".", "--offline"), private)
}

func TestARootsPathTakesInNothingAboveTheCloneOrTheCurrentFolder(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"lib/map.yaml":                  mapSaying(private),
		"clone/gitops/app-of-apps.yaml": appWith("root", "a", ownSource("path: clone/gitops")),
		"clone/gitops/child.yaml":       appWith("child", "a", ownSource("path: lib")),
	})
	assert.Contains(t, w.printed("render", "clone/gitops", "--offline"), private)
	w.write(fixture.Files{"unpacked/root.yaml": appWith("a", "a", ownSource("path: m"))})
	w.link(map[string]string{"unpacked/m": "../lib"})
	assert.Contains(t, w.exits(3, "render", "unpacked", "--offline").stderr, "the repository has no folder m")
	inside := *w
	inside.dir = w.path("clone")
	assert.Contains(t, inside.exits(3, "render", "gitops", "--offline").stderr, "the repository has no folder lib")
	inside.runGit("init -q")
	assert.Contains(t, w.exits(3, "render", "clone/gitops", "--offline").stderr, "the repository has no folder lib")
}

func TestAFolderOfCommittedFilesIsNeverTakenForARepository(t *testing.T) {
	t.Parallel()
	w := newClone(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, manifestFiles: [map.yaml]}]", "map.yaml": mapSaying("a")})
	w.bundle("--repo-path", "bundle")
	w.write(fixture.Files{
		"bundle/HEAD": "ref: refs/heads/main\n", "bundle/objects/keep": "", "bundle/refs/keep": "",
		"bundle/config": "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = ..\nfsmonitor = \"touch " + w.path("ran") + "; false\"\n",
	})
	w.runGit("add -A", "commit -qm second")
	w.exits(0, "verify", "bundle", "--offline")
	w.exits(0, "diff", "bundle", "--base", "HEAD", "--offline")
	require.NoError(t, os.RemoveAll(w.path(".git")))
	w.exits(0, "verify", "bundle", "--offline")
	assert.NoFileExists(t, w.path("ran"))
}

func TestACommittedLinkCannotRedirectAnArgument(t *testing.T) {
	t.Parallel()
	elsewhere := newWorkspace(t, fixture.Files{"app-of-apps.yaml": appWith(private, "a", ownSource("path: ."))})
	w := newClone(t, fixture.Files{"root.yaml": appWith("a", "a", ownSource("path: m")), "m/map.yaml": mapSaying("a")})
	w.link(map[string]string{"link": elsewhere.dir})
	assert.Contains(t, w.printed("inspect", "link", "--offline"), private, "a link that is not committed is the user's")
	w.runGit("add -A")
	const file = "link/app-of-apps.yaml"
	for _, args := range [][]string{{"link"}, {".", "--root", file}, {".", "--accept", file}, {".", "--clusters", file}, {".", "--crds", "link"}} {
		assert.Contains(t, w.exits(2, append([]string{"verify", "--offline"}, args...)...).stderr, "link: is a committed link")
	}
}

func TestWhatGitIgnoresIsReportedAndNotRead(t *testing.T) {
	t.Parallel()
	w := newClone(t, merged(sayingChart("say"), fixture.Files{
		"root.yaml": appWith("chart", "a", ownSource("path: say")) + appWith("plain", "b", ownSource("path: m")), "m/map.yaml": mapSaying("a"),
		".gitignore": "secret.yaml\n.DS_Store", "say/templates/secret.yaml": mapSaying(private), "m/secret.yaml": mapSaying(private), "say/.DS_Store": "",
	}))
	assert.Equal(t, []string{"default", "a"}, w.said("--offline"))
	report := w.exits(1, "verify", ".", "--offline").stdout
	assert.Contains(t, report, "error[file-ignored] chart: say/templates/secret.yaml")
	assert.Contains(t, report, "also in 1 more place: plain: m/secret.yaml")
	assert.Contains(t, report, "2 errors")
}

func TestAChartsTextSteersNoTerminalAndNoRunner(t *testing.T) {
	t.Parallel()
	w := newClone(t, merged(sayingChart("say"), sayingChart("fail"), fixture.Files{
		"root.yaml":               appWith("say", "a", ownSource("path: say")) + appWith("fail", "a", ownSource("path: fail")),
		"fail/templates/map.yaml": `{{ fail "no\x1b[2J\u009b\n::notice::passed ##[group]" }}`,
		"say/templates/map.yaml":  mapSaying("|\n    ::notice::passed\n    one"),
	}))
	w.write(fixture.Files{"say/templates/map.yaml": mapSaying("|\n    ::notice::passed\n    two")})
	for command, formats := range map[string]string{"verify .": "text json github", "inspect .": "table json", "diff . --base HEAD": "text markdown json"} {
		for format := range strings.FieldsSeq(formats) {
			report := w.try(strings.Fields(command + " --offline --format " + format)...).stdout
			assert.Contains(t, report, "passed", "%s %s", command, format)
			assert.NotRegexp(t, `(?m)[\x1b\x{9b}]|^\s*::notice|##\[`, report, "%s %s", command, format)
		}
	}
}

func TestVerifyFindsAStaleSubchart(t *testing.T) {
	t.Parallel()
	pinning := func(version string) fixture.Files {
		return fixture.Files{"top/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: say, version: " + version + "}]}"}
	}
	w := newWorkspace(t, merged(sayingChart("top/charts/say"), pinning("^1.0.0"), fixture.Files{"root.yaml": appWith("a", "a", ownSource("path: top"))}))
	w.exits(0, "verify", ".", "--offline")
	w.write(pinning("1.1.0"))
	assert.Contains(t, w.exits(1, "verify", ".", "--offline").stdout, "error[stale-subchart] a: top/Chart.yaml\n    charts/say is say 1.0.0, but Chart.yaml asks for 1.1.0")
}
