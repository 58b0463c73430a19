//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// sourceTrial is the folder of one Application, and further fields of its source.
type sourceTrial struct {
	files  fixture.Files
	source string
	fails  bool
	// place, if set, has the fields that lead to a source elsewhere.
	place string
}

// echoFiles is a chart that prints all that it is given.
func echoFiles() fixture.Files {
	hook := func(name string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ .Release.Name }}-%s', annotations: {helm.sh/hook: %[1]s}}\n", name)
	}
	return fixture.Files{
		"values.yaml": "text: default\nlimits: {cpu: 1, memory: 1Gi}\nlist: [{name: a}]\nunset: null\n",
		"templates/echo.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data:
  values: {{ toJson .Values | quote }}
  namespace: {{ .Release.Namespace }}
  cluster: {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "other.example.com/v1" }}
`,
		"templates/hook.yaml": hook("pre-install"), "templates/test.yaml": hook("test"), "crds/widget.yaml": crd("Widget", "A widget."),
	}
}

func helmChartTrials(helmURL, ociURL string) map[string]sourceTrial {
	const file = "text: file\nlimits: {memory: null}\nlist: [{name: b}]\nenabled: yes\nmode: 0644\nsize: 12345678\n"
	const inline = "valuesInline: {text: inline, limits: {cpu: null, gpu: 8}, list: [{name: c}]}"
	remote := func(fields string) string {
		return fmt.Sprintf("helmCharts: [{name: echo, repo: %q, version: 1.0.0, %s}]\n", helmURL, fields)
	}
	with := func(kustomization string, more ...fixture.Files) fixture.Files {
		return merged(append(more, fixture.Files{"kustomization.yaml": kustomization, "file.yaml": file, "more.yaml": "text: more\nlist: null\n"})...)
	}
	local := func(dir, metadata string) fixture.Files {
		return under(dir+"/echo", merged(echoFiles(), fixture.Files{"Chart.yaml": "apiVersion: v2\nname: echo\nversion: 1.0.0\n" + metadata}))
	}
	base := fixture.Files{"base/kustomization.yaml": remote("releaseName: a")}
	return map[string]sourceTrial{
		"bare":          {files: with(remote(""))},
		"named":         {files: with(remote("releaseName: a, namespace: own, includeCRDs: true, skipTests: true"))},
		"no-hooks":      {files: with(remote("nameTemplate: a, skipHooks: true"))},
		"file":          {files: with(remote("valuesFile: file.yaml, additionalValuesFiles: [more.yaml]"))},
		"inline":        {files: with(remote(inline))},
		"override":      {files: with(remote("valuesFile: file.yaml, " + inline))},
		"merge":         {files: with(remote("valuesFile: file.yaml, valuesMerge: merge, " + inline))},
		"merge-default": {files: with(remote("valuesMerge: merge, " + inline))},
		"replace":       {files: with(remote("valuesFile: file.yaml, valuesMerge: replace, " + inline))},
		"own-cluster":   {files: with(remote("kubeVersion: 1.25.0, apiVersions: [other.example.com/v1]"))},
		"source-cluster": {
			files: with(remote("")), source: "kustomize: {kubeVersion: 1.26.0, apiVersions: [other.example.com/v1], namespace: edited, namePrefix: p-}",
		},
		"managed-by": {files: with(remote("") + "buildMetadata: [managedByLabel]")},
		"newest":     {files: with(fmt.Sprintf("helmCharts: [{name: echo, repo: %q}]", helmURL))},
		"oci":        {files: with(fmt.Sprintf("helmCharts: [{name: echo, repo: %q, version: 1.0.0}]", ociURL))},
		"local":      {files: with("helmGlobals: {chartHome: vendor}\nhelmCharts: [{name: echo, releaseName: a}, {name: echo, releaseName: b}]", local("vendor", ""))},
		"overlay":    {files: with("resources: [base]\nnamespace: above\nlabels: [{pairs: {a: b}}]\npatches: [{target: {name: a}, patch: '- {op: add, path: /data/x, value: z}'}]", base)},
		"component": {files: with("namespace: above\ncomponents: [part]", fixture.Files{
			"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + remote("releaseName: a"),
		})},
		"generator": {files: with("generators: [chart.yaml]\nnamespace: above", fixture.Files{
			"chart.yaml": fmt.Sprintf("{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: echo, repo: %q, version: 1.0.0, valuesFile: file.yaml}", helmURL),
		})},
		"bad-merge":       {files: with(remote("valuesMerge: mix")), fails: true},
		"two-names":       {files: with(remote("releaseName: a, nameTemplate: b")), fails: true},
		"no-file":         {files: with(remote("valuesFile: absent.yaml")), fails: true},
		"file-outside":    {files: with(remote("valuesFile: ../file/file.yaml")), fails: true},
		"home-outside":    {files: with("helmGlobals: {chartHome: ../local/vendor}\nhelmCharts: [{name: echo}]"), fails: true},
		"no-dependency":   {files: with("helmCharts: [{name: echo}]", local("charts", fmt.Sprintf("dependencies: [{name: echo, version: 1.0.0, repository: %q}]", helmURL))), fails: true},
		"merged-too-soon": {files: with(remote("releaseName: a") + "configMapGenerator: [{name: a, behavior: merge, literals: [x=z]}]"), fails: true},
	}
}

func jsonnetTrials() map[string]sourceTrial {
	const library = "function(name, data) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}, data: {[k]: std.toString(data[k]) for k in std.objectFields(data)}}"
	with := func(program string, more ...fixture.Files) fixture.Files {
		return merged(append(more, fixture.Files{"map.libsonnet": library, "main.jsonnet": "local map = import 'map.libsonnet';\n" + program})...)
	}
	return map[string]sourceTrial{
		"object":  {files: with("map('a', {yes: 'no', octal: '0644', text: importstr 'text.txt'})", fixture.Files{"text.txt": " one\n\ttwo \n", "plain.yaml": configMap("b", "b")})},
		"numbers": {files: with("{apiVersion: 'example.com/v1', kind: 'Widget', metadata: {name: 'a'}, spec: {big: 1e10, part: 0.1, none: null, on: true, hidden:: 1}}")},
		"array":   {files: with("[map(name, {}) for name in ['a', 'b']]", fixture.Files{"empty.jsonnet": "[]", "null.jsonnet": "null"})},
		"list":    {files: with("{apiVersion: 'v1', kind: 'List', items: [map('a', {}), map('b', {})]}")},
		"arguments": {
			files: with("function(text, code, left='default') map('a', {text: text, code: code + 1, left: left, app: std.extVar('app'), list: std.extVar('list')})"),
			source: `directory: {jsonnet: {tlas: [{name: text, value: "1 $$ $UNSET"}, {name: code, value: "1", code: true}], ` +
				`extVars: [{name: app, value: "$ARGOCD_APP_NAME in ${ARGOCD_APP_NAMESPACE}"}, {name: list, value: "[1, 'a']", code: true}]}}`,
		},
		"libraries": {
			files: with("map('a', {both: import 'both.libsonnet', first: import 'first.libsonnet', up: import '../libraries/one/both.libsonnet'})", fixture.Files{
				"one/both.libsonnet": "'one'", "two/both.libsonnet": "'two'", "one/first.libsonnet": "import 'both.libsonnet'",
			}),
			source: "directory: {jsonnet: {libs: [libraries/one, /libraries/two]}}",
		},
		"nested": {
			files:  with("map('a', {})", fixture.Files{"sub/b.jsonnet": "(import 'map.libsonnet')('b', {})", "sub/broken.jsonnet": "{"}),
			source: "directory: {recurse: true, exclude: '*/broken.jsonnet'}",
		},
		"map-of-objects": {files: with("{a: map('a', {})}"), fails: true},
		"array-in-array": {files: with("[[map('a', {})]]"), fails: true},
		"no-argument":    {files: with("function(name) map(name, {})"), fails: true},
		"no-import":      {files: with("import 'absent.libsonnet'"), fails: true},
	}
}

func TestHelmChartsAndJsonnetRenderAsInTheRepoServer(t *testing.T) {
	t.Parallel()
	const settings = "data: {kustomize.buildOptions: --enable-helm}\n"
	chart, repo, shell := fixture.NewChart(t, "echo", "1.0.0", echoFiles()), lab.ServeGit(t, nil), lab.NewShell(t)
	trials := helmChartTrials(lab.ServeHelm(t, chart).URL, lab.ServeOCI(t, chart).URL)
	maps.Copy(trials, jsonnetTrials())
	if !lab.ArgoCDIsAtLeast("3.0") {
		delete(trials, "source-cluster") // 2.12 takes no kubeVersion or apiVersions from a source
	}
	if lab.ArgoCDIsAtLeast("3.1") {
		url, forms := lab.ServeArtifactForms(t)
		for name, form := range forms {
			trials["oci-"+name] = sourceTrial{place: fmt.Sprintf("repoURL: %q, targetRevision: %q, path: .", url, form.Revision), fails: form.Refusal != ""}
		}
	}
	files, applications := fixture.Files{"patch.yaml": settings}, ""
	for name, trial := range trials {
		maps.Copy(files, under(name, trial.files))
		place := cmp.Or(trial.place, fmt.Sprintf("repoURL: %q, targetRevision: main, path: %s", repo.URL, name))
		applications += fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd}, spec: {project: default, "+
			"destination: {name: in-cluster, namespace: target}, source: {%s, %s}}}\n", name, place, trial.source)
	}
	files["root.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n" + settings + applications
	repo.Commit(t, files)
	argo := lab.StartRenderer(t, filepath.Join(repo.Dir, "patch.yaml"), applications)

	out := t.TempDir()
	result := shell.Try(t, "aicr", slices.Concat([]string{"render", repo.Dir, "--root=root.yaml", "--output=" + out}, argo.CapabilityFlags(t))...)
	ours := fixture.Read(t, out)
	for name, trial := range trials {
		theirs, refusal := argo.TryManifests(t, name)
		assert.Equal(t, trial.fails, refusal != "", "Argo CD on %s: %s", name, refusal)
		assert.Equal(t, trial.fails, strings.Contains(result.Stderr, " "+name+": fails to render") || strings.Contains(result.Stderr, " "+name+": cannot fetch"), "aicr on %s", name)
		assertSameObjects(t, withoutArgoCDsChanges(theirs), lab.ParseObjects(t, ours[name+".yaml"]), name)
	}
	assert.NotContains(t, result.Stderr, "not checked")
}
