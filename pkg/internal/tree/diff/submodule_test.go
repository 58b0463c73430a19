package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func runGit(t *testing.T, dir string, commands ...string) (out string) {
	t.Helper()
	for _, command := range commands {
		repository := git.Repository{Dir: dir, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
		printed, err := repository.Run(t.Context(), nil, strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		require.NoError(t, err)
		out = strings.TrimSpace(string(printed))
	}
	return out
}

func write(t *testing.T, dir string, files treetest.Files) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

// commit writes files into the repository in dir, which it starts if need be, and returns the commit.
func commit(t *testing.T, dir string, files treetest.Files) string {
	t.Helper()
	write(t, dir, files)
	return runGit(t, dir, "init -q -b main", "add -A", "commit -qm next", "rev-parse HEAD")
}

func compareWithBase(t *testing.T, dir, base string) *diff.Report {
	t.Helper()
	current, err := checkout.Open(t.Context(), dir, nil)
	require.NoError(t, err)
	defer current.Close()
	old, err := checkout.OpenAt(t.Context(), dir, base, nil)
	require.NoError(t, err)
	defer old.Close()
	changes, err := treetest.Walker(t, walk.Options{Render: render.Options{Twice: true}}).WalkChanges(t.Context(), old, current)
	require.NoError(t, err)
	report, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
	require.NoError(t, err)
	return report
}

// actions has a line for each change.
func actions(report *diff.Report) (lines []string) {
	for _, change := range report.Changes {
		lines = append(lines, string(change.Action)+" "+change.Object.Name)
	}
	return lines
}

func TestASubmoduleIsReadAtItsCommitOrNotChecked(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outer, inner := filepath.Join(dir, "app", "outer"), filepath.Join(dir, "app", "outer", "inner")
	version := func(text string) treetest.Files {
		named := func(name string) string { return treetest.Object("v1", "ConfigMap", name, "data: {a: "+text+"}") }
		return treetest.Chart("chart", named("dependency")).With(treetest.Files{
			"plain/a.yaml": named("plain"), "base/a.yaml": named("base"), "base/kustomization.yaml": "resources: [a.yaml]", "values.txt": "a: " + text,
		})
	}
	first := commit(t, inner, version("one"))
	// What looks like a root within a submodule is none, on either side.
	commit(t, outer, treetest.Files{"example.yaml": treetest.App{Name: "example", Path: "nowhere"}.YAML()})
	commit(t, dir, treetest.Chart("valued", treetest.Object("v1", "ConfigMap", "valued", "data: {a: '{{ .Values.a }}'}")).With(treetest.Files{
		"root.yaml": treetest.App{Name: "above", Path: "app", Source: "directory: {recurse: true, include: '*/plain/*'}", Destination: "name: other"}.YAML() +
			treetest.App{Name: "within", Path: "app/outer/inner/plain"}.YAML() + treetest.App{Name: "built", Path: "built"}.YAML() + treetest.App{Name: "parent", Path: "parent"}.YAML() +
			treetest.App{Name: "valued", Path: "valued", Source: "helm: {valueFiles: [/app/outer/inner/values.txt], ignoreMissingValueFiles: true}"}.YAML() +
			treetest.App{Name: "beside", Path: "app"}.YAML(),
		"app/own.yaml": treetest.ConfigMap("own"), "built/kustomization.yaml": "resources: [../app/outer/inner/base]",
		"parent/Chart.yaml": "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: chart, version: 1.0.0, repository: 'file://../app/outer/inner/chart'}]}",
	}))
	same := compareWithBase(t, dir, "HEAD")
	assert.Empty(t, same.Changes)
	assert.Empty(t, same.NotCompared)

	commit(t, inner, version("two"))
	commit(t, outer, nil)
	commit(t, dir, nil)
	assert.ElementsMatch(t, []string{"changed plain", "changed plain", "changed base", "changed dependency", "changed valued"}, actions(compareWithBase(t, dir, "HEAD^")))

	assertUnchecked := func(why string) {
		t.Helper()
		report := compareWithBase(t, dir, "HEAD^")
		assert.Empty(t, report.Changes)
		var names []string
		for _, line := range report.NotCompared {
			if name, _, isWhy := strings.Cut(line, ": not checked: the submodule "+why); isWhy {
				names = append(names, name)
			}
		}
		assert.Equal(t, []string{"above", "built", "parent", "valued", "within"}, names)
	}
	require.NoError(t, os.Remove(filepath.Join(inner, ".git", "objects", first[:2], first[2:])))
	assertUnchecked("app/outer/inner, whose clone lacks the commit " + first)
	require.NoError(t, os.RemoveAll(outer))
	require.NoError(t, os.Mkdir(outer, 0o750))
	assertUnchecked("app/outer, which is not checked out at " + runGit(t, dir, "rev-parse HEAD:app/outer"))
}

func TestAGeneratorOfFoldersLooksIntoSubmodules(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	teams := filepath.Join(dir, "teams")
	commit(t, teams, treetest.Files{"a/map.yaml": treetest.ConfigMap("map-a")})
	commit(t, dir, treetest.Files{"root.yaml": applicationSet("teams/*")})
	commit(t, teams, treetest.Files{"b/map.yaml": treetest.ConfigMap("map-b")})
	assert.ElementsMatch(t, []string{"added b", "added map-b"}, actions(compareWithBase(t, dir, "HEAD")))

	require.NoError(t, os.RemoveAll(filepath.Join(teams, ".git")))
	report := compareWithBase(t, dir, "HEAD")
	assert.Empty(t, report.Changes)
	assert.Contains(t, strings.Join(report.NotCompared, "\n"), "the submodule teams, which is not checked out")
}

// applicationSet gives an Application to each folder that pattern matches.
func applicationSet(pattern string) string {
	return treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {generators: [{git: {repoURL: '"+treetest.Repo+"', directories: [{path: '"+pattern+"'}]}}], "+
		"template: {metadata: {name: '{{path.basename}}'}, spec: {destination: {name: in-cluster, namespace: shop}, source: {repoURL: '"+treetest.Repo+"', path: '{{path}}'}}}}")
}
