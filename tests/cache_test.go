package tests

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func cachedApplication(name, more string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %[1]s, namespace: argocd}, spec: {project: default,
  source: {repoURL: %[2]q, targetRevision: main, path: %[1]s%[3]s}, destination: {server: "https://kubernetes.default.svc", namespace: shop}}}
`, name, repoURL, more)
}

// choicesOfFiles has the states of each file of a repository. The first is where it starts, and "" is no file.
func choicesOfFiles() map[string][]string {
	crd := func(size string) string {
		return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pools.example.com}, spec: {group: example.com, scope: Namespaced,
  names: {kind: Pool, plural: pools}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {` + size + `}}}}}}]}}`
	}
	const pool = "apiVersion: example.com/v1\nkind: Pool\nmetadata: {name: a}\nspec:\n  size: "
	const chartMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata:\n  word: "
	return map[string][]string{
		"apps/web.yaml": {
			cachedApplication("web", ", helm: {valueFiles: [own.yaml]}"), cachedApplication("web", ", helm: {releaseName: other}"),
			cachedApplication("web", ", helm: {skipCrds: true, parameters: [{name: size, value: '9'}]}"),
		},
		"apps/overlay.yaml":      {cachedApplication("overlay", ""), cachedApplication("overlay", ", kustomize: {namePrefix: a-}")},
		"web/Chart.yaml":         {"{apiVersion: v2, name: web, version: 1.0.0}", "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '>=1.35.0'}"},
		"web/values.yaml":        {"{size: 1, word: a}", "{size: 7, word: a, extra: 1}"},
		"web/own.yaml":           {"size: 2", "size: 6", "size: many", "sise: 2", "extra: 2", "word: null"},
		"web/word.txt":           {"one", "two", ""},
		"web/crds/pool.yaml":     {crd("size: {type: integer}"), crd("size: {type: integer, maximum: 5}"), crd("count: {type: integer}"), crd("size: {type: number1}")},
		"web/templates/own.yaml": {pool + "{{ .Values.size }}", pool + "{{ required `a word` .Values.word | len }}", ""},
		"web/templates/map.yaml": {
			chartMap + "{{ .Values.word | quote }}", chartMap + "{{ .Files.Get `word.txt` | quote }}",
			chartMap + "{{ .Capabilities.KubeVersion.Version }}", chartMap + "{{ .Capabilities.HelmVersion.Version }}",
		},
		"overlay/kustomization.yaml": {"resources: [../base]", "{resources: [../base], configMapGenerator: [{name: made, files: [data.txt]}]}", "resources: [../base, ../lost]"},
		"web/templates/more.yaml": {
			"", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: preinstall}}",
			strings.NewReplacer("argoproj.io", "argoproj.oi", "repoURL", "repoUrl").Replace(cachedApplication("child", "")),
		},
		"apps/net.yaml":           {cachedApplication("net", "")},
		"net/main.jsonnet":        {"{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: import 'name.libsonnet'}}"},
		"net/name.libsonnet":      {"'one'", "'two'", "'Not valid'"},
		"overlay/data.txt":        {"one", "two", ""},
		"base/kustomization.yaml": {"resources: [pool.yaml]", "{resources: [pool.yaml], nameSuffix: -b}"},
		"base/kustomization.yml":  {"", "", "resources: []"},
		"base/pool.yaml":          {strings.Replace(pool, "name: a", "name: b", 1) + "3", pool + "8", "\n\n" + pool + "8", pool + "null"},
	}
}

func TestAWarmRunSaysWhatAColdOneDoes(t *testing.T) {
	t.Parallel()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("AICR_TEST_SEED"), fmt.Sprint(time.Now().Unix())), 10, 64)
	require.NoError(t, err)
	t.Logf("repeat this with AICR_TEST_SEED=%d", seed)
	random, choices := rand.New(rand.NewPCG(seed, 0)), choicesOfFiles() //nolint:gosec // it must repeat
	names, warm := sortedKeys(choices), newWorkspace(t, nil)
	set := func(name, text string) {
		if warm.write(fixture.Files{name: text}); text == "" {
			require.NoError(t, os.Remove(warm.path(name)))
		}
	}
	for _, name := range names {
		set(name, choices[name][0])
	}
	for _, args := range []string{"init -q", "remote add origin " + repoURL, "add -A", "-c user.name=test -c user.email=test@example.com commit -qm start"} {
		require.NoError(t, warm.command("git", strings.Fields(args)...).Run())
	}
	commands := []string{"verify . --format json", "render .", "check . --base HEAD"}
	flags := []string{"", "", "", "--kube-version 1.33.0", "--helm-version 4"}
	answers, cold := map[outcome]bool{}, *warm
	for round := range 30 {
		// Going back to the start now and then keeps most files sound, and meets older entries again.
		for i := range 3 {
			name := names[random.IntN(len(names))]
			set(name, choices[name][random.IntN(len(choices[name]))*min(i, 1)])
		}
		args := strings.Fields(commands[round%len(commands)] + " --offline " + flags[random.IntN(len(flags))])
		cold.env = append(slices.Clip(warm.env), "AICR_CACHE_DIR="+t.TempDir())
		want := cold.try(args...)
		require.Equal(t, want, warm.try(args...), "round %d: %s", round, args)
		require.Equal(t, want, warm.try(args...), "round %d, repeated: %s", round, args)
		answers[want] = true
	}
	assert.Greater(t, len(answers), 10, "the edits change the answers")
	kept, err := filepath.Glob(filepath.Join(warm.home, "cache", "renders", "*"))
	require.NoError(t, err)
	assert.NotEmpty(t, kept)
}

func chartThatPrints(action, values string) fixture.Files {
	return fixture.Files{
		"web.yaml": cachedApplication("web", ""), "web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "web/values.yaml": values,
		"web/templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  word: {{ " + action + " | quote }}\n",
	}
}

func TestARenderThatDiffersEachTimeIsNotKept(t *testing.T) {
	t.Parallel()
	packed := fixture.NewChart(t, "sub", "1.0.0", fixture.Files{"templates/map.yaml": configMap("sub", "word: {{ uuidv4 }}")})
	for name, files := range map[string]fixture.Files{
		"packed subchart":  merged(chartThatPrints("1", ""), fixture.Files{"web/charts/sub-1.0.0.tgz": string(packed.Archive)}),
		"random":           chartThatPrints("randAlphaNum 20", ""),
		"random, in value": chartThatPrints("tpl .Values.word .", "word: '{{ uuidv4 }}'"),
		"clock":            chartThatPrints("now", ""),
	} {
		w, seen := newWorkspace(t, files), map[string]bool{}
		for range 4 {
			seen[w.exits(0, "render", ".").stdout] = true
		}
		assert.Len(t, seen, 4, name)
		for range 2 {
			assert.Contains(t, w.exits(0, "verify", ".").stdout, "unstable-render", name)
		}
	}
}

func TestACacheInACloneOffersGitNoRender(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, chartThatPrints("1", ""))
	fixture.Commit(t, w.dir, nil)
	w.env = append(w.env, "AICR_CACHE_DIR="+w.path(".cache"))
	w.exits(0, "render", ".")
	status, err := w.command("git", "status", "--porcelain", "--ignored").Output()
	require.NoError(t, err)
	assert.Regexp(t, `^(!! \.cache/.*\n)+$`, string(status))
}

func TestGitHubActionsGetsNoRendersToUpload(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, chartThatPrints("1", ""))
	w.env = append(w.env, "GITHUB_ACTIONS=true")
	w.exits(0, "render", ".")
	assert.NoDirExists(t, filepath.Join(w.home, "cache", "renders"))
}
