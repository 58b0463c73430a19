package tests

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const (
	earlierGroup = "apiVersion: aicr.nvidia.com/v1alpha1\n"
	laterGroup   = "apiVersion: aicr.run/v1\n"
	// someChart completes a component in flow style.
	someChart = `namespace: apps, source: "https://charts.example.com", version: 1.0.0`
)

// inFolders parses the file of each numbered folder that has one, by the folder's name.
func inFolders(w *workspace, file string) map[string]object {
	found := map[string]object{}
	for name, text := range w.read("bundle") {
		if dir, rest, _ := strings.Cut(name, "/"); rest == file {
			found[dir[len("001-"):]] = parse(w.t, text)
		}
	}
	return found
}

func valuesByFolder(w *workspace) map[string]object { return inFolders(w, "bundle-values.yaml") }

func folderOrder(w *workspace) (dirs []string) {
	for _, name := range sortedKeys(w.read("bundle")) {
		if path.Base(name) == "application.yaml" {
			dirs = append(dirs, path.Dir(name)[len("001-"):])
		}
	}
	return dirs
}

// said returns the messages of one level, such as warning.
func said(level string, got outcome) (messages []string) {
	for line := range strings.Lines(got.stderr) {
		if message, found := strings.CutPrefix(line, level+": "); found {
			messages = append(messages, strings.TrimSpace(message))
		}
	}
	return messages
}

func TestValuesInEachGeneration(t *testing.T) {
	t.Parallel()
	const gpu, system, everything = "{key: gpu, operator: Exists, effect: NoSchedule}", "{key: sys, operator: Exists, effect: NoSchedule}", "{operator: Exists}"
	flagged := []string{"--system-node-toleration", "sys:NoSchedule", "--accelerated-node-toleration", "gpu:NoSchedule"}
	for name, c := range map[string]struct {
		file, overrides, paths string
		flags                  []string
		earlier, later         string
	}{
		"nulls": {
			file: "{a: {b: 1, c: 2}, first: null}", overrides: "{a: {b: null, d: null}, e: {f: null}}",
			earlier: "{a: {b: null, c: 2, d: null}, e: {f: null}, first: null}", later: "{a: {c: 2}, e: {f: null}, first: null}",
		},
		"typed flags": {
			file:    "{a: {b: 1, c: 2}, gone: 1}",
			flags:   []string{"--set-json", `web:a={"b":null,"d":[3]}`, "--set-file", "web:a.d=value.yaml", "--set-json", "web:gone=null", "--set-file", "web:f=value.yaml", "--set", "web:f.x=2"},
			earlier: "{a: {b: null, d: [3]}, f: {x: 2, z: '1.10'}, gone: null}", later: "{a: {c: 2, d: [3]}, f: {x: 1, z: '1.10'}}",
		},
		"--set-json and scheduling": {
			paths: "system: {tolerationPaths: [t]}", flags: []string{"--system-node-toleration", "sys:NoSchedule", "--set-json", `web:t=[{"key":"mine"}]`},
			earlier: "{t: [" + system + "]}", later: "{t: [{key: mine}]}",
		},
		"default tolerations": {
			file: "{file: [{key: f}]}", overrides: "{inline: [{key: i}], empty: []}", paths: "system: {tolerationPaths: [file, inline, empty]}",
			earlier: "{file: [{key: f}], inline: [{key: i}], empty: []}", later: "{file: [" + everything + "], inline: [{key: i}, " + everything + "], empty: []}",
		},
		"flagged tolerations": {
			overrides: "{inline: [{key: i}, " + gpu + "], empty: []}", paths: "system: {tolerationPaths: [both]}, accelerated: {tolerationPaths: [inline, empty, both]}", flags: flagged,
			earlier: "{inline: [" + gpu + "], empty: [" + gpu + "], both: [" + system + ", " + gpu + "]}", later: "{inline: [{key: i}, " + gpu + "], empty: [], both: [" + system + ", " + gpu + "]}",
		},
		"the system's wildcard": {
			paths: "system: {tolerationPaths: [both, own]}, accelerated: {tolerationPaths: [both]}", flags: []string{"--system-node-toleration", "*", "--accelerated-node-toleration", "gpu:NoSchedule"},
			earlier: "{own: [" + everything + "], both: [" + everything + ", " + gpu + "]}", later: "{own: [" + everything + "], both: [" + gpu + "]}",
		},
		"an emptied selector": {
			overrides: "{s: {}}", paths: "system: {nodeSelectorPaths: [s]}", flags: []string{"--system-node-selector", "pool=a"},
			earlier: "{s: {pool: a}}", later: "{s: {}}",
		},
		"install, turned on again": {
			overrides: "{install: false, a: 1}", flags: []string{"--set", "web:enabled=true"}, earlier: "{install: false, a: 1}", later: "{a: 1}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for header, want := range map[string]string{earlierGroup: c.earlier, laterGroup: c.later} {
				w := newWorkspace(t, fixture.Files{
					"recipe.yaml":   header + "componentRefs: [{name: web, " + someChart + ", valuesFile: web.yaml, overrides: " + c.overrides + " }]",
					"registry.yaml": "components: [{name: web, nodeScheduling: {" + c.paths + "}}]",
					"web.yaml":      c.file, "value.yaml": "{x: 1, z: '1.10'}",
				})
				w.bundle(c.flags...)
				assert.Equal(t, parse(t, want), valuesByFolder(w)["web"], header)
			}
		})
	}
}

func TestOrderAndSyncInEachGeneration(t *testing.T) {
	t.Parallel()
	components := "componentRefs:\n- {name: web, " + someChart + "}\n- {name: api, " + someChart + ", dependencyRefs: [db]}\n" +
		"- {name: db, " + someChart + ", overrides: {install: false}}\n- {name: cache, " + someChart + "}\n"
	options := func(w *workspace) any {
		return dig(inFolders(w, "application.yaml")["web"], "spec", "syncPolicy", "syncOptions")
	}

	w := newWorkspace(t, fixture.Files{"recipe.yaml": components})
	w.bundle()
	assert.Equal(t, []string{"web", "db", "api", "cache"}, folderOrder(w))
	assert.Equal(t, []any{"CreateNamespace=true"}, options(w))

	w.write(fixture.Files{"recipe.yaml": laterGroup + components})
	assert.Empty(t, said("warning", w.bundle()))
	assert.Equal(t, []string{"api", "cache", "web"}, folderOrder(w))
	assert.Equal(t, []any{"CreateNamespace=true", "ServerSideApply=true"}, options(w))

	// AICR's order leaves out what is not deployed.
	w.write(fixture.Files{"recipe.yaml": laterGroup + components + "deploymentOrder: [api, web, cache]"})
	w.bundle()
	assert.Equal(t, []string{"api", "web", "cache"}, folderOrder(w))
	w.bundle("--set", "db:enabled=true")
	assert.Equal(t, []string{"db", "api", "web", "cache"}, folderOrder(w))
}

func TestACustomResourceWithANullStaysClientSide(t *testing.T) {
	t.Parallel()
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, creationTimestamp: null}\nspec:\n  size: "
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + `componentRefs:
- {name: chart, namespace: a, path: chart, rawManifestFiles: [whole.yaml]}
- {name: loose, namespace: b, rawManifestFiles: [null.yaml], rawPreManifestFiles: [builtin.yaml]}`,
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/templates/w.yaml": widget + "{{ .Values.size }}",
		"whole.yaml": strings.Replace(widget, "name: w", "name: x", 1) + "1", "null.yaml": widget,
		"builtin.yaml": "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}, spec: {podSelector: {}, ingress: null}}",
	})
	assert.Len(t, said("note", w.bundle()), 2)
	serverSide := map[string]bool{}
	for name, app := range inFolders(w, "application.yaml") {
		options, ok := dig(app, "spec", "syncPolicy", "syncOptions").([]any)
		require.True(t, ok)
		serverSide[name] = slices.Contains(options, "ServerSideApply=true")
	}
	assert.Equal(t, map[string]bool{"chart": false, "chart-post": true, "loose-pre": true, "loose": false}, serverSide)
}

func TestQuoteInATemplate(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": `componentRefs: [{name: a, manifestFiles: [m.yaml], overrides: {flag: true, version: 580.10, text: "say \"a\"\n\\b"}}]`,
		"m.yaml":      `{{ $v := index .Values "a" }}` + configMap("a", "flag: {{ quote $v.flag }}\n  version: {{ quote $v.version }}\n  text: {{ $v.text | quote }}"),
	})
	w.bundle()
	assert.Equal(t, object{"flag": "true", "version": "580.10", "text": "say \"a\"\n\\b"}, inFolders(w, "templates/configmap-a.yaml")["a"]["data"])
	assert.Contains(t, w.exits(2, bundleArgs("--unset", "a:flag")...).stderr, "template error: it quotes a value that is not set")
}

func TestSetFileRefusesWhatGivesNoValue(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: web, " + someChart + "}]", "empty.yaml": "# nothing", "one.json": "1"})
	got := w.exits(2, bundleArgs("--set-file", "web:a", "--set-file", "web:a=empty.yaml", "--set-file", "web:b=missing.yaml", "--set-file", "wep:a=one.json")...)
	assert.Equal(t, []string{
		"--set-file: no file is named", "empty.yaml: the file holds no value",
		"--set-file web:b: cannot read missing.yaml: no such file or directory", `--set-file wep:a: unknown component "wep"`,
	}, said("error", got))
}
