package tests

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const endlessLoop = "{{ range 100000000000000 }}{{ end }}"

// victim is a chart with one template, both as a recipe's component and as the Application below root.yaml.
func victim(template string) fixture.Files {
	return fixture.Files{
		"recipe.yaml":            "componentRefs: [{name: victim, namespace: apps, path: chart}]",
		"root.yaml":              app("root", 0, "source: {OWN, path: apps}"),
		"apps/victim.yaml":       app("victim", 0, "source: {OWN, path: chart}"),
		"chart/Chart.yaml":       "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
		"chart/templates/a.yaml": template,
	}
}

func onTree(command string, more ...string) []string {
	return append([]string{command, ".", "--root", "root.yaml", "--offline"}, more...)
}

// firstLine passes over the notice of a slow render, which a busy machine may add.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "still rendering ") {
			return strings.TrimSuffix(line, "\n")
		}
	}
	return ""
}

func TestALoopIsStoppedInEveryCommand(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, victim(endlessLoop))
	victim("").Write(t, w.path("mended"))
	for _, args := range [][]string{bundleArgs(), onTree("inspect"), onTree("render"), onTree("verify"), onTree("images"), onTree("diff", "mended")} {
		got := w.exits(3, append(args, "--render-timeout", "300ms")...)
		assert.Equal(t, "error: stopped rendering victim: it takes more than the limit of 0.3 s", firstLine(got.stderr), args[0])
		assert.Empty(t, got.stdout)
	}
	assert.NoDirExists(t, w.path("bundle"))
	w.exits(2, onTree("verify", "--render-timeout", "0s")...)
}

func TestALoopIsStoppedInAChartFromUpstream(t *testing.T) {
	t.Parallel()
	_, url := serveCharts(t, fixture.NewChart(t, "web", "1.0.0", fixture.Files{"templates/a.yaml": endlessLoop}))
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": chartRecipe(url, "1.0.0"),
		"site.yaml":   "repo: {url: " + repoURL + "}\nprojects: true\nclusters: [{name: one, recipe: recipe.yaml, destination: {name: one}}]",
	})
	for name, args := range map[string][]string{"web": bundleArgs("--vendor-charts"), "one-web": {"bundle", "--site", "site.yaml", "-o", "site"}} {
		assert.Equal(t, "error: stopped rendering "+name+": it takes more than the limit of 0.3 s", firstLine(errorsOf(w.exits(3, append(args, "--render-timeout=300ms")...))))
	}
}

func TestAKustomizationThatDoublesIsStopped(t *testing.T) {
	t.Parallel()
	files := merged(victim(""), fixture.Files{
		"recipe.yaml":          "componentRefs: [{name: victim, namespace: apps, type: Kustomize, path: 30}]",
		"apps/victim.yaml":     app("victim", 0, "source: {OWN, path: '30'}"),
		"0/kustomization.yaml": "resources: [a.yaml]",
		"0/a.yaml":             configMap("a", "a: b"),
	})
	for level := 1; level <= 30; level++ {
		files[fmt.Sprint(level, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%[1]dx, ../%[1]dy]", level)
		for _, side := range []string{"x", "y"} {
			files[fmt.Sprint(level, side, "/kustomization.yaml")] = fmt.Sprintf("namePrefix: %s-\nresources: ['../%d']", side, level-1)
		}
	}
	w := newWorkspace(t, files)
	for _, args := range [][]string{bundleArgs(), onTree("render")} {
		assert.Equal(t, "error: stopped rendering victim: it takes more than the limit of 0.3 s", firstLine(w.exits(3, append(args, "--render-timeout=300ms")...).stderr))
	}
}

func TestAChartCannotTakeAllMemory(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`{{ $a := repeat 3000000000 "x" }}{{ range 100000000000 }}{{ end }}`: "it takes more than the limit of 2 GB of memory",
		`{{ repeat 100000000000000 "x" }}`:                                   "it takes more than the limit of 2 GB of memory",
		`{{ repeat 105000000 "x" }}`:                                         "its output is larger than the limit of 100 MiB",
	} {
		assert.Equal(t, "error: stopped rendering victim: "+want, firstLine(newWorkspace(t, victim(template)).exits(3, onTree("verify")...).stderr))
	}
}

func TestAHelmProgramIsBoundedToo(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the program is a shell script")
	}
	w := newWorkspace(t, merged(victim(""), fixture.Files{"slow": "#!/bin/sh\nexec sleep 600\n", "wordy": "#!/bin/sh\nexec yes\n"}))
	for program, want := range map[string]struct{ timeout, reason string }{
		"slow":  {"2s", "it takes more than the limit of 2 s"},
		"wordy": {"90s", "it prints more than the limit of 100 MiB"},
	} {
		require.NoError(t, os.Chmod(w.path(program), 0o755)) //nolint:gosec // it is a program
		got := w.exits(3, onTree("render", "--helm-binary", w.path(program), "--render-timeout", want.timeout)...)
		assert.Equal(t, "error: stopped rendering victim: "+want.reason, firstLine(got.stderr))
	}
}

// This test binary is such a program: its main knows nothing of rendering.
func TestAProgramThatEmbedsTheBundlerOutlivesALoop(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, victim(endlessLoop))
	options := bundler.Options{Recipe: w.path("recipe.yaml"), OutputDir: w.path("bundle"), RenderTimeout: 300 * time.Millisecond}
	_, err := bundler.Bundle(t.Context(), options)
	require.Error(t, err)
	assert.Equal(t, "stopped rendering victim: it takes more than the limit of 0.3 s", firstLine(err.Error()))

	w.write(victim(configMap("a", "a: b")))
	options.RenderTimeout = 0
	_, err = bundler.Bundle(t.Context(), options)
	require.NoError(t, err)
}

func TestValuesReachAChartWithTheirTypes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, merged(victim(configMap("a", `{all: {{ toJson .Values | quote }}, kinds: "{{ kindOf .Values.set }} {{ kindOf .Values.read }}"}`)), fixture.Files{
		"apps/victim.yaml": app("victim", 0, "source: {OWN, path: chart, helm: {values: '{list: [], map: {}, deep: [[], null, {}], read: 1}', parameters: [{name: set, value: '1'}]}}"),
	}))
	assert.Equal(t, object{"all": `{"deep":[[],null,{}],"list":[],"map":{},"read":1,"set":1}`, "kinds": "int64 float64"},
		dig(parseAll(t, w.exits(0, onTree("render", "victim")...).stdout)[0], "data"))
}

func TestAChartThatFansOutIsRefused(t *testing.T) {
	t.Parallel()
	child := func(suffix string) string {
		return app("'{{ .Release.Name }}"+suffix+"'", 0, "source: {OWN, path: chart}") + "---\n"
	}
	got := newWorkspace(t, victim(child("x")+child("y"))).exits(3, onTree("images")...)
	assert.Equal(t, "error: root: fails to render: the tree is past the limit of 5 nested Applications of one source at victimxxxxx", firstLine(got.stderr))
}

func TestLimitsHoldWhereverYAMLIsRead(t *testing.T) {
	t.Parallel()
	aliases := configMap("a", "a: b") + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	longAliases := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	source := func(fields string) string { return app("victim", 0, "source: {OWN, "+fields+"}") }
	kustomization := fixture.Files{
		"recipe.yaml": "componentRefs: [{name: a, namespace: a, type: Kustomize, path: k}]", "apps/victim.yaml": source("path: k"), "k/kustomization.yaml": "resources: [a.yaml]",
	}
	const expand = ": aliases expand past the limit of 16 MiB"
	for _, c := range []struct {
		want     string
		files    fixture.Files
		inRecipe bool
	}{
		{"k/a.yaml:12" + expand, merged(kustomization, fixture.Files{"k/a.yaml": aliases}), true},
		{"k/a:12" + expand, merged(kustomization, fixture.Files{"k/a": aliases, "k/kustomization.yaml": "resources: [a]"}), true},
		{"chart/values.yaml:2" + expand, fixture.Files{"chart/values.yaml": longAliases}, true},
		{"v.yaml:2" + expand, fixture.Files{"apps/victim.yaml": source("path: chart, helm: {valueFiles: [/v.yaml]}"), "v.yaml": longAliases}, false},
		{"apps/data.json: is larger than the limit of 16 MiB", fixture.Files{"apps/data.json": strings.Repeat(" ", 17<<20)}, false},
	} {
		w := newWorkspace(t, merged(victim(configMap("a", "a: b")), c.files))
		_, cause, _ := strings.Cut(firstLine(w.exits(3, onTree("images")...).stderr), ": fails to render: ")
		assert.Equal(t, c.want, cause)
		if c.inRecipe {
			assert.Equal(t, "error: "+c.want, firstLine(w.exits(2, bundleArgs()...).stderr))
		}
	}
}
