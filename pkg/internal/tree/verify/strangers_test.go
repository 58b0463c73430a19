package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

func withRoot(spec string, files treetest.Files) treetest.Files {
	return files.With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Spec: spec}.YAML()})
}

func project(metadata, spec string) string {
	return treetest.Object("argoproj.io/v1alpha1", "AppProject", metadata+", namespace: argocd", "spec: {"+spec+"}")
}

func TestAProjectIsJudgedAsArgoCDCompletesIt(t *testing.T) {
	t.Parallel()
	const anywhere, forbids = "destinations: [{name: '*', namespace: '*'}]", "error project-forbids"
	team, everyone := project("team, labels: {inherits: all}", anywhere), project("everyone", "sourceRepos: ['*']")
	settings := func(value string) string {
		return treetest.Object("v1", "ConfigMap", "argocd-cm, namespace: argocd", "data: {globalProjects: '[{projectName: everyone, labelSelector: {matchLabels: {inherits: "+value+"}}}]'}")
	}
	repository := treetest.Object("v1", "Secret", "r, labels: {argocd.argoproj.io/secret-type: repository}", "stringData: {project: team, url: '"+treetest.Repo+"'}")
	for _, c := range [][3]string{
		{"default", project("default", ""), ""},
		{"default", project("default", "sourceRepos: []"), forbids},
		{"team", project("team", anywhere), forbids},
		{"team", project("team", anywhere) + repository, ""},
		{"team", team + everyone + settings("all"), ""},
		{"team", team + everyone + settings("other"), forbids},
		{"team", team + everyone, "warning project-forbids"},
		{"team", team + settings("all"), "warning project-forbids"},
	} {
		assert.Equal(t, c[2], strings.Join(findings(t, withRoot("project: "+c[0], treetest.Files{"m/all.yaml": c[1]}).Walk(t)), "\n"), c[1])
	}

	remote := strings.Replace(treetest.App{Name: "a", Spec: "project: team", Source: "chart: c, targetRevision: 1.0.0"}.YAML(), treetest.Repo, "https://charts.example.com", 1)
	beside, wider := treetest.Files{"apps/a.yaml": remote, "apps/projects.yaml": project("team", anywhere)}, project("team", "sourceRepos: ['*'], "+anywhere)
	assert.Equal(t, []string{forbids, "warning not-checked"}, findings(t, beside.With(treetest.Files{"archive/team.yaml": wider}).Walk(t)), "its chart is not at hand, and its project lies beside it")
	assert.Equal(t, []string{"warning not-checked", "warning project-forbids"}, findings(t, beside.With(treetest.Files{"projects/team.yaml": wider}).Walk(t)), "either definition may be the one in use")
	assert.Equal(t, []string{forbids, "warning not-checked"}, findings(t, beside.With(treetest.Files{"projects/team.yaml": project("team", "description: a, "+anywhere)}).Walk(t)), "both forbid it")
}

func TestAPlaceholderThatAPluginFillsInIsNoFault(t *testing.T) {
	t.Parallel()
	const invalid, unchecked = "error invalid-object data[a]", "warning not-checked data[a]"
	secret := func(metadata, value string) string {
		return treetest.Object("v1", "Secret", "s, "+metadata, "data: {a: '"+value+"'}")
	}
	const plugin = "{discover: {find: {command: [ls]}}, generate: {command: [envsubst]}}"
	for _, c := range []struct{ object, source, plugin, want string }{
		{secret("", "<path:kv/shop#a>"), "", "", unchecked},
		{secret("", "<path:kv/shop#a>"), "directory: {recurse: true}", "", invalid},
		{secret("annotations: {avp.kubernetes.io/path: kv/shop}", "<a>"), "", "", unchecked},
		{secret("", "${A}"), "", plugin, unchecked},
		{secret("labels: {team: '<path:kv/shop#team>'}", ""), "", "", "warning not-checked metadata.labels"},
		{secret("", "< a | base64encode >"), "", plugin, unchecked},
		{secret("", "<nil>"), "", plugin, invalid},
		{secret("", "${A}"), "", "{discover: {fileName: '*.yaml'}, generate: {command: [envsubst]}}", "warning not-checked"},
		{secret("", "${A}"), "", "{discover: {fileName: '*.cue'}, generate: {command: [cue]}}", invalid},
		{secret("", "${A}"), "", "", invalid},
		{secret("", "?"), "", plugin, invalid},
	} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Source: c.source}.YAML(), "m/a.yaml": c.object, "argo/plugin.yaml": c.plugin}
		found := slices.DeleteFunc(findings(t, files.Walk(t)), func(line string) bool { return strings.Contains(line, "clear-secret") })
		assert.Equal(t, []string{c.want}, found, c)
	}
	assert.Equal(t, []string{unchecked}, findings(t, treetest.Files{"m/a.yaml": secret("", "${A}")}.Walk(t)), "its Application is out of sight")
}

func TestAFolderThatAPluginDiscoversIsLeftToIt(t *testing.T) {
	t.Parallel()
	const failed, unchecked = "error render-failed", "warning not-checked"
	plugin := func(discover string) string { return "{discover: {" + discover + "}, generate: {command: [jsonnet]}}" }
	inValues := func(discover string) string { return "configs: {cmp: {plugins: {mine: " + plugin(discover) + "}}}" }
	for definition, want := range map[string]string{
		inValues("fileName: ./*.jsonnet"):                             unchecked,
		inValues("fileName: '*.cue'"):                                 failed,
		inValues("fileName: '**/deep.txt'"):                           failed,
		inValues("find: {glob: '**/deep.txt'}"):                       unchecked,
		inValues("find: {glob: '**/main.jsonnet'}"):                   unchecked,
		inValues("find: {command: [find, main.jsonnet]}"):             failed,
		"generate: true\nother: {discover: {fileName: main.jsonnet}}": failed,
		treetest.Object("v1", "ConfigMap", "plugin", "data: {plugin.yaml: 'spec: "+plugin("fileName: main.jsonnet")+"'}"): unchecked,
	} {
		tree := withRoot("", treetest.Files{"m/main.jsonnet": "std.extVar('a')", "m/a/b/deep.txt": "", "argo/plugin.yaml": definition}).Walk(t)
		assert.Equal(t, []string{want}, findings(t, tree), definition)
	}
	sample := withRoot("", treetest.Files{"m/main.jsonnet": "std.extVar('a')", "examples/plugin.yaml": inValues("fileName: main.jsonnet")})
	assert.Equal(t, []string{failed}, findings(t, sample.Walk(t)))
}

func TestAnApplicationOutsideArgoCDsNamespaceOwnsNothing(t *testing.T) {
	t.Parallel()
	children := treetest.App{Name: "one", Path: "leaf"}.YAML() + treetest.App{Name: "two", Path: "leaf", Metadata: "namespace: team"}.YAML()
	for sign, want := range map[string]string{
		"": "warning unwatched-namespace",
		project("other", "sourceNamespaces: ['te*']"):                                                           "error shared-object",
		treetest.Object("v1", "ConfigMap", "argocd-cmd-params-cm", "data: {application.namespaces: 'x, team'}"): "error shared-object",
	} {
		tree := withRoot("", treetest.Files{"m/all.yaml": children + sign, "leaf/a.yaml": treetest.ConfigMap("a")}).Walk(t)
		assert.Equal(t, []string{want}, findings(t, tree), sign)
	}
	for values, want := range map[string]string{
		`configs: {params: {application.namespaces: "x, team"}}`: "error shared-object", "# application.namespaces: team": "warning unwatched-namespace",
		"application.namespaces: >-\n  x, team\n": "error shared-object", "application.namespaces: x # not team": "warning unwatched-namespace",
	} {
		tree := withRoot("", treetest.Files{"m/all.yaml": children, "leaf/a.yaml": treetest.ConfigMap("a"), "argocd/values.yaml": values}).Walk(t)
		assert.Equal(t, []string{want}, findings(t, tree), values)
	}
}

func TestWhatRunsInProductionIsNoAlarm(t *testing.T) {
	t.Parallel()
	const partial, serverSide = "syncPolicy: {syncOptions: [ServerSideApply=true, Validate=false]}", "syncPolicy: {syncOptions: [ServerSideApply=true]}"
	deployment := func(spec string) string { return treetest.Object("apps/v1", "Deployment", "d", "spec: {"+spec+"}") }
	secret := func(data string) string { return treetest.Object("v1", "Secret", "s", "stringData: {"+data+"}") }
	for _, c := range [][3]string{
		{partial, deployment("replicas: 3"), ""},
		{partial, deployment("template: {spec: {containers: [{name: a, volumeMounts: [{name: v, mountPath: /v}]}]}}"), ""},
		{partial, deployment("selector: {matchLabels: {a: b}}, template: {metadata: {annotations: {a: b}}}"), ""},
		{serverSide, deployment("template: {metadata: {annotations: {a: b}}}"), "warning invalid-object spec.selector\nwarning invalid-object spec.template.spec.containers"},
		{"", deployment("template: {metadata: {annotations: {a: b}}}"), "error invalid-object spec.selector\nerror invalid-object spec.template.spec.containers"},
		{"", treetest.Object("v1", "Service", "s, annotations: {a: b}", ""), "warning invalid-object spec.ports"},
		{partial, deployment("replicas: -1"), "error invalid-object spec.replicas"},
		{serverSide, treetest.Object("example.com/v1", "A", "a", "spec: {template: {metadata: {creationTimestamp: null}}}"), ""},
		{"", secret("name: charts, url: 'https://charts.example.com', username: me, password: <password>, token: '${TOKEN}', key: '<path:kv#key>'"), ""},
		{"", secret("config: '{\"tlsClientConfig\": {\"insecure\": false}}', ca.crt: abc"), ""},
		{"", secret("config: '{\"bearerToken\": \"made-up-4711\"}'"), "warning clear-secret"},
		{"", secret("url: 'postgres://me:made-up-4711@db.example.com'"), "warning clear-secret"},
		{"", treetest.Object("v1", "ConfigMap", "c", "data: {a: b}, data: {c: d}"), "warning repeated-key data"},
	} {
		assert.Equal(t, c[2], strings.Join(findings(t, withRoot(c[0], treetest.Files{"m/all.yaml": c[1]}).Walk(t)), "\n"), c[1])
	}
}

func TestAWholeWorkloadHasOneOwnerWhateverItsOptions(t *testing.T) {
	t.Parallel()
	const partial = "syncPolicy: {syncOptions: [ServerSideApply=true, Validate=false]}"
	const whole = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: 'a:1'}]}}"
	for spec, want := range map[string]string{whole: "error shared-object", "replicas: 3": ""} {
		tree := withRoot(partial, treetest.Files{
			"m/d.yaml": treetest.Object("apps/v1", "Deployment", "d, namespace: shop", "spec: {"+whole+"}"),
			"n/d.yaml": treetest.Object("apps/v1", "Deployment", "d, namespace: shop", "spec: {"+spec+"}"),
			"b.yaml":   treetest.App{Name: "b", Path: "n", Spec: partial}.YAML(),
		}).Walk(t)
		assert.Equal(t, want, strings.Join(findings(t, tree), "\n"), spec)
	}
}

func TestNoErrorIsClaimedThatAMissingPartCouldMend(t *testing.T) {
	t.Parallel()
	files := treetest.Files{"m/a.yaml": treetest.ConfigMap("Not_A_Name"), "m/plugin.yaml": treetest.Object("example.com/v1", "Plugin", "p", "")}
	for list, want := range map[string]string{"generators": "error invalid-object metadata.name", "transformers": "warning invalid-object metadata.name"} {
		tree := withRoot("", files.With(treetest.Files{"m/kustomization.yaml": "{resources: [a.yaml], " + list + ": [plugin.yaml]}"})).Walk(t)
		assert.ElementsMatch(t, []string{want, "warning not-checked"}, findings(t, tree))
	}
}

func TestAManifestThatItsKustomizationDoesNotNameIsNamed(t *testing.T) {
	t.Parallel()
	files := treetest.Files{"m/a.yaml": treetest.ConfigMap("a"), "m/b.yaml": treetest.ConfigMap("b"), "m/values.yaml": "a: b", "m/example.yaml": treetest.ConfigMap("c")}
	for kustomization, want := range map[string][]string{"resources: [a.yaml]": {"warning unlisted-file"}, "resources: [a.yaml, b.yaml]": nil, "resources: [a.yaml] # b.yaml": nil} {
		assert.Equal(t, want, findings(t, withRoot("", files.With(treetest.Files{"m/kustomization.yaml": kustomization})).Walk(t)), kustomization)
	}
}

func TestAPathOfAnApplicationSetThatLeadsNowhereIsNamed(t *testing.T) {
	t.Parallel()
	remedies := func(generator, path string) (said []string) {
		set := treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "s", fmt.Sprintf("spec: {generators: [%s], template: {metadata: {name: x}, spec: {project: default, "+
			"destination: {name: in-cluster}, source: {repoURL: %q, path: %q}}}}", generator, treetest.Repo, path))
		for _, f := range verify.Run(t.Context(), withRoot("", treetest.Files{"m/set.yaml": set, "apps/shop/a.yaml": treetest.ConfigMap("a")}).Walk(t), verify.Options{}).Findings {
			if f.Rule == "unmatched-path" {
				said = append(said, f.Remedy)
			}
		}
		return said
	}
	git := func(paths string) string {
		return fmt.Sprintf("{git: {repoURL: %q, revision: main, %s}}", treetest.Repo, paths)
	}
	assert.Empty(t, remedies(git("directories: [{path: 'apps/*'}, {path: apps/old, exclude: true}]"), "{{path}}"))
	assert.Equal(t, []string{`did you mean "apps/*"?`}, remedies(git("directories: [{path: 'aps/*'}]"), "{{path}}"))
	assert.Equal(t, []string{"correct the path, or remove it"}, remedies(git("files: [{path: 'apps/*/config.json'}]"), "{{path}}"))
	assert.Empty(t, remedies("{pullRequest: {}}", "apps/{{branch}}"))
	assert.Equal(t, []string{`did you mean "apps/shop"?`}, remedies("{pullRequest: {}}", "apps/shpo"))
}

func TestValuesThatEveryChartGetsAreNotUnknownToEach(t *testing.T) {
	t.Parallel()
	child := func(name, own string) string {
		return treetest.App{Name: name, Path: name, Source: "helm: {values: '{region: {{ .Values.region }}, app: " + name + ", " + own + "}' } "}.YAML()
	}
	files := treetest.Chart("m", child("one", "colour: red")+child("two", "greating: hi")).With(treetest.Chart("one", treetest.ConfigMap("a"))).With(treetest.Chart("two", treetest.ConfigMap("b")))
	tree := withRoot("", files.With(treetest.Files{"m/values.yaml": "region: west", "two/values.yaml": "greeting: hello"})).Walk(t)
	assert.Equal(t, []string{"error unknown-value greating", "warning unknown-value colour"}, findings(t, tree))
}

func TestOneCauseIsOneFindingAndAReportHasALimit(t *testing.T) {
	t.Parallel()
	var all []verify.Finding
	for i := range 300 {
		app, object := fmt.Sprint("app", i), fmt.Sprint("Pod p", i)
		all = append(all,
			verify.Finding{Severity: verify.Warning, Rule: "own", Application: app, File: "f", Message: fmt.Sprint("cause ", i), Remedy: "mend it"},
			verify.Finding{Severity: verify.Warning, Rule: verify.NotChecked, Application: app, Message: "not checked: " + app + " 1.0.0 is not in the cache (--offline)"},
			verify.Finding{Severity: verify.Error, Rule: "shared", Application: app, File: "f", Object: object, Message: fmt.Sprintf("%s: ports[%d]: is wrong", object, i), Remedy: "mend it"})
	}
	causes := verify.Causes(all)
	text := verify.List(causes, false, false)
	assert.True(t, strings.HasPrefix(text, "  error[shared] app0: f\n    Pod p0: ports[0]: is wrong\n    also in 299 more places, such as app1: f, app2: f, app3: f\n    fix: mend it\n"), text)
	assert.Contains(t, text, "\n  warning[not-checked] what is not in the cache (--offline), in 300 places: app0, app1, app2 and 297 more\n")
	assert.Regexp(t, `Only --full lists the rest: \d+ of warning\[own\]\.\n$`, text)
	assert.InDelta(t, 180, strings.Count(text, "\n"), 5)
	assert.Equal(t, 300, strings.Count(verify.List(causes, false, true), "warning[own]"))
}

func TestMistakesBehindAnotherPart(t *testing.T) {
	t.Parallel()
	external := func(name, policy string) string {
		return treetest.Object("external-secrets.io/v1", "ExternalSecret", name, "spec: {target: {name: login, "+policy+"}}")
	}
	ksops := func(file string) treetest.Files {
		return treetest.Files{
			"m/kustomization.yaml": "generators: [g.yaml]", "m/a.enc.yaml": "sops: {}",
			"m/g.yaml": treetest.Object("viaduct.ai/v1", "ksops", "g", "files: ["+file+"]"),
		}
	}
	set := func(name string) treetest.Files {
		return treetest.Files{"m/set.yaml": treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "s, namespace: argocd", "spec: {goTemplate: true, generators: "+
			"[{plugin: {configMapRef: {name: a}}}], template: {metadata: {name: '"+name+"'}, spec: {project: a, destination: {}}}}")}
	}
	inMap := func(action string) treetest.Files {
		return treetest.Chart("m", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 'x"+action+"'}}")
	}
	for i, c := range []struct {
		files treetest.Files
		want  string
	}{
		{treetest.Files{"m/a.yaml": external("a", "") + external("b", "")}, "warning shared-object spec.target.name"},
		{treetest.Files{"m/a.yaml": external("a", "") + external("b", "creationPolicy: Merge")}, ""},
		{ksops("./a.enc.yaml"), "warning not-checked"},
		{ksops("./b.enc.yaml"), "error bad-path, warning not-checked"},
		{set("{{ .name }}"), "warning not-checked"},
		{set("{{ .name | nosuch }}"), "error render-failed"},
		{treetest.Files{"m/kustomization.yaml": "resources: [r/a.yaml]", "m/r/a.yaml": treetest.ConfigMap("a"), "m/r/b.yaml": treetest.ConfigMap("b")}, "warning unlisted-file"},
		{treetest.Files{"m/kustomization.yaml": "resources: [r/a.yaml] # r/b.yaml", "m/r/a.yaml": treetest.ConfigMap("a"), "m/r/b.yaml": treetest.ConfigMap("b")}, ""},
		{treetest.Files{"m/kustomization.yaml": "resources: [gone.yaml]\nresources: [a.yaml]", "m/a.yaml": treetest.ConfigMap("a")}, "warning repeated-key"},
		{treetest.Files{"m/Chart.yaml": "{apiVersion: v2, name: m, version: 1.0.0}"}, "warning renders-nothing"},
		{treetest.Files{"m/Chart.yaml": "{apiVersion: v2, name: m, version: 1.0.0}", "m/template/a.yaml": ""}, "error renders-nothing"},
		{treetest.Files{"m/a.yaml": treetest.Object("storage.k8s.io/v1", "StorageClass", "a, annotations: {a: b}", "")}, "warning invalid-object provisioner"},
		{treetest.Files{"m/a.yaml": treetest.Object("storage.k8s.io/v1", "StorageClass", "a, annotations: {a: b}", "reclaimPolicy: Retain")}, "error invalid-object provisioner"},
		{inMap("{{ .password }}"), "warning empty-action"},
		{inMap("{{ `{{ .password }}` }}"), ""},
		{inMap(`{{ with .Release }}{{ .Name }}{{ end }}{{ .a | default "b" }}{{ if .c }}{{ .c }}{{ end }}`), ""},
		{inMap(`{{ $_ := set $ "a" "b" }}{{ .a }}`), ""},
	} {
		assert.Equal(t, c.want, strings.Join(findings(t, withRoot("", c.files).Walk(t)), ", "), i)
	}

	for root, want := range map[treetest.App]string{
		{Source: "helm: {valueFiles: ['secrets://values.yaml']}"}:                   "warning not-checked",
		{Source: "helm: {valueFiles: ['secrets://?gone.yaml']}"}:                    "warning not-checked",
		{Source: "helm: {valueFiles: ['secrets+age-import:///key.txt?gone.yaml']}"}: "error bad-path",
		{Metadata: "label: {a: b}"}:                                                 "warning unknown-field",
	} {
		root.Name, root.Path = "a", "m"
		assert.Equal(t, []string{want}, findings(t, inMap("").With(treetest.Files{"root.yaml": root.YAML(), "m/values.yaml": ""}).Walk(t)), root)
	}

	twice := pod("env: [{name: A}, {name: A}], volumeMounts: [{name: none, mountPath: /a}]")
	assert.Len(t, findings(t, withRoot("syncPolicy: {syncOptions: [ServerSideApply=true]}", treetest.Files{"m/a.yaml": twice}).Walk(t)), 2)
}

func TestWhatOnlyAPersonCanTellIsAWarning(t *testing.T) {
	t.Parallel()
	rootsOf := func(one, other string) treetest.Files {
		return treetest.Files{one + "/a.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), other + "/a.yaml": treetest.App{Name: "b", Path: "m"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}
	}
	assert.Equal(t, []string{"warning shared-object"}, findings(t, rootsOf("uat", "prod").Walk(t)))
	assert.Equal(t, []string{"error shared-object"}, findings(t, rootsOf("infra", "teams").Walk(t)))

	for namespace, want := range map[string]string{"kube-system": "warning invalid-object", "shop": "error invalid-object"} {
		amendment := treetest.Object("apps/v1", "Deployment", "coredns, namespace: "+namespace, "spec: {replicas: 2}")
		assert.Equal(t, []string{want + " spec.selector", want + " spec.template.spec.containers"}, findings(t, withRoot("", treetest.Files{"m/a.yaml": amendment}).Walk(t)))
	}
}

func TestWhatIsOnlyAssumedProvesNothing(t *testing.T) {
	t.Parallel()
	set := treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "s, namespace: argocd", "spec: {generators: [{clusters: {}}], template: {metadata: {name: a}, "+
		"spec: {project: default, destination: {server: '{{server}}'}, source: {repoURL: '"+treetest.Repo+"', path: 'm/{{name}}'}}}}")
	assert.Equal(t, []string{"warning bad-path"}, findings(t, treetest.Files{"set.yaml": set, "m/east/a.yaml": treetest.ConfigMap("a")}.Walk(t)))

	annotated := strings.NewReplacer("clusters: {}}]", "clusters: {}}], goTemplate: true, goTemplateOptions: [missingkey=error]", "{{server}}", "{{.server}}", "{{name}}", `{{or (index .metadata.annotations "zone") "east"}}`).Replace(set)
	own := treetest.Object("v1", "Secret", "own, labels: {argocd.argoproj.io/secret-type: cluster}", "stringData: {name: own, server: 'https://kubernetes.default.svc'}")
	assert.Empty(t, findings(t, treetest.Files{"set.yaml": annotated + own, "m/east/a.yaml": treetest.ConfigMap("a")}.Walk(t)), "applying a Secret annotates it")

	gated := treetest.Chart("m", `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}`+"\n"+treetest.ConfigMap("a")+"{{ end }}")
	assert.Equal(t, []string{"warning renders-nothing"}, findings(t, withRoot("", gated).Walk(t)))
	assert.Empty(t, findings(t, withRoot("", treetest.Files{"m/a.yaml": treetest.ConfigMap("a, annotations: {argocd.argoproj.io/hook: Skip}")}).Walk(t)))
}

func TestAProjectNeedNotAllowANamespaceThatAnotherApplicationBrings(t *testing.T) {
	t.Parallel()
	const creates = "project: team, syncPolicy: {syncOptions: [CreateNamespace=true], %s}"
	for _, c := range [][3]string{
		{"shop", "", ""},
		{"other", "", "warning project-forbids"},
		{"shop", "managedNamespaceMetadata: {labels: {a: b}}", "error project-forbids"},
	} {
		tree := withRoot(fmt.Sprintf(creates, c[1]), treetest.Files{
			"m/a.yaml":      treetest.ConfigMap("a"),
			"platform.yaml": treetest.App{Name: "platform", Path: "p", Destination: "name: in-cluster, namespace: argocd"}.YAML(),
			"p/all.yaml":    treetest.Object("v1", "Namespace", c[0], "") + project("team", "sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}]"),
		}).Walk(t)
		assert.Equal(t, c[2], strings.Join(findings(t, tree), "\n"), c)
	}

	team := project("team", "sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}]")
	user := func(namespace string) string {
		return treetest.App{Name: "user", Path: "u", Metadata: treetest.Wave(1), Spec: fmt.Sprintf(creates, ""), Destination: "name: in-cluster, namespace: " + namespace}.YAML()
	}
	platform := func(wave int) string {
		return treetest.App{Name: "platform", Path: "p", Metadata: treetest.Wave(wave)}.YAML()
	}
	for name, c := range map[string]struct {
		beside, below string
		isForbidden   bool
	}{
		"an earlier wave": {beside: user("shop") + platform(0)},
		"a later wave":    {beside: user("shop") + platform(2), isForbidden: true},
		"its own child":   {beside: user("shop"), below: platform(0), isForbidden: true},
		"Argo CD's own":   {beside: user("argocd")},
		"every cluster's": {beside: user("kube-system")},
	} {
		tree := withRoot("", treetest.Files{"m/all.yaml": team + c.beside, "u/all.yaml": treetest.ConfigMap("a") + c.below, "p/all.yaml": treetest.Object("v1", "Namespace", "shop", "")}).Walk(t)
		assert.Equal(t, c.isForbidden, slices.Contains(findings(t, tree), "error project-forbids"), name)
	}
}

func TestWhatIsNotAppliedAsItStandsIsNoError(t *testing.T) {
	t.Parallel()
	app := func(name, source string) string { return treetest.App{Name: name, Path: "m", Source: source}.YAML() }
	switchable := treetest.Chart("m", "{{ if .Values.on }}\n"+treetest.ConfigMap("a")+"{{ end }}").With(treetest.Files{"m/on.yaml": "'on': true", "m/also.yaml": "'on': true", "m/off.yaml": ""})
	set := func(files string) treetest.Files {
		return switchable.With(treetest.Files{"set.yaml": treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "s, namespace: argocd", "spec: {generators: [{list: {elements: ["+files+"]}}], "+
			"template: {metadata: {name: 'a-{{file}}'}, spec: {project: default, destination: {name: in-cluster, namespace: shop}, "+
			"source: {repoURL: '"+treetest.Repo+"', path: m, helm: {valueFiles: ['{{file}}.yaml']}}}}}")})
	}
	elsewhere := func(name string) string {
		return treetest.App{Name: name, Path: "m", Destination: "name: " + name + ", namespace: shop"}.YAML()
	}
	listed := func(more string) treetest.Files {
		return treetest.Files{
			"m/a.yaml": treetest.ConfigMap("a"), "prod/kustomization.yaml": "resources: [apps/a.yaml, apps/b.yaml, apps/c.yaml, apps/d.yaml" + more + "]",
			"prod/apps/b.yaml": elsewhere("b"), "prod/apps/c.yaml": elsewhere("c"), "prod/apps/d.yaml": elsewhere("d"),
			"prod/apps/a.yaml": app("a", ""), "prod/apps/old.yaml": treetest.App{Name: "old", Path: "gone"}.YAML(),
		}
	}
	inflating := withRoot("", treetest.Chart("m/charts/c", treetest.ConfigMap("a")).With(treetest.Files{
		"m/kustomization.yaml": "helmCharts: [{name: c}]", "m/charts/c/values.yaml": "a: b", "patch.yaml": treetest.Object("v1", "ConfigMap", "argocd-cm, namespace: argocd", "data: {url: a}"),
	}))
	remote := strings.Replace(treetest.App{Name: "argocd", Source: "chart: argo-cd, targetRevision: 1.0.0"}.YAML(), treetest.Repo, "https://charts.example.com", 1)
	twoRoots := func(second string) treetest.Files {
		return treetest.Files{
			"gke/root.yaml": treetest.App{Name: "gke", Path: "a"}.YAML(), second: treetest.App{Name: "k3s", Path: "b"}.YAML(),
			"a/app.yaml": app("one", ""), "b/app.yaml": app("two", ""), "m/a.yaml": treetest.ConfigMap("a"),
		}
	}
	onEdge := func(rootGoesTo string) treetest.Files {
		return treetest.Files{
			"root.yaml": treetest.App{Name: "root", Path: "apps", Destination: "namespace: argocd, name: " + rootGoesTo}.YAML(), "m/a.yaml": treetest.ConfigMap("a"),
			"apps/a.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: edge, namespace: shop", Spec: "project: team"}.YAML() +
				project("team", "sourceRepos: ['*'], destinations: [{server: 'https://kubernetes.default.svc', namespace: '*'}]"),
		}
	}
	globbed := func(files treetest.Files) treetest.Files {
		return files.With(treetest.Files{"root.yaml": treetest.App{Name: "root", Path: "apps", Source: "directory: {recurse: true, include: '*/app.yaml'}"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")})
	}
	byFiles := func(setup string) treetest.Files {
		return treetest.Files{"argocd/values.yaml": setup, "m/a.yaml": treetest.ConfigMap("a"), "apps/a/app.json": "{}", "apps/old/a/app.json": "{}", "set.yaml": treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "s, namespace: argocd",
			"spec: {generators: [{git: {repoURL: '"+treetest.Repo+"', revision: HEAD, files: [{path: apps/*/app.json}]}}], template: {metadata: {name: '{{path.basename}}'}, "+
				"spec: {project: default, destination: {name: in-cluster, namespace: shop}, source: {repoURL: '"+treetest.Repo+"', path: m}}}}")}
	}
	packed := func(archive string) treetest.Files {
		return withRoot("", treetest.Chart("m", treetest.ConfigMap("a")).With(treetest.Files{"m/charts/sub-1.0.0.tgz": archive}))
	}
	besideAppsChart := func(dir string) treetest.Files {
		return treetest.Files{
			"argo/Chart.yaml":  "{apiVersion: v2, name: argo, version: 1.0.0, dependencies: [{name: argocd-apps, version: 1.0.0, repository: 'https://charts.example.com'}]}",
			"argo/values.yaml": "argocd-apps: {applicationsets: {root: {generators: [{git: {directories: [{path: apps/*}]}}]}}}",
			"apps/a/a.yaml":    treetest.ConfigMap("a"), dir + "/a.yaml": treetest.ConfigMap("No_Name"),
		}
	}
	service := func(name, ports string) string { return treetest.Object("v1", "Service", name, "spec: {"+ports+"}") }
	const nodePort = "type: NodePort, ports: [{port: 80, nodePort: 30014}]"
	for name, c := range map[string]struct {
		files    treetest.Files
		hasError bool
	}{
		"a root with blanks":                 {treetest.Files{"a.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: in-cluster, namespace: '${NAMESPACE}'"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}, false},
		"a root with a wrong namespace":      {treetest.Files{"a.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: in-cluster, namespace: NAMESPACE"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}, true},
		"a variable in a path":               {withRoot("", treetest.Files{"m/a.yaml": treetest.App{Name: "b", Path: "apps/${ENV}"}.YAML()}), false},
		"a parameter that is left in a path": {withRoot("", treetest.Files{"m/a.yaml": treetest.App{Name: "b", Path: "apps/{{env}}"}.YAML()}), true},
		"a last resort that nothing sets":    {treetest.Chart("root", app("a", "helm: {valueFiles: ['{{ .own | default $.Values.file }}.yaml']}")).With(switchable), false},
		"a root chart without a repoURL":     {treetest.Chart("root", strings.Replace(app("a", ""), treetest.Repo, "", 1)), false},
		"a plain root without a repoURL":     {treetest.Files{"a.yaml": strings.Replace(app("a", ""), treetest.Repo, "", 1)}, true},
		"a chart that is off in one place":   {set("{file: 'on'}, {file: 'off'}"), false},
		"a chart that is off everywhere":     {set("{file: 'off'}"), true},
		"two ways to install a chart":        {switchable.With(treetest.Files{"a.yaml": app("local", "helm: {valueFiles: [on.yaml]}") + app("aws", "helm: {valueFiles: [also.yaml]}")}), false},
		"one way, twice":                     {switchable.With(treetest.Files{"a.yaml": app("local", "helm: {valueFiles: [on.yaml]}") + app("aws", "helm: {valueFiles: [on.yaml]}")}), true},
		"left out from the folder above":     {listed(""), false},
		"left out beside the only root":      {listed("").With(treetest.Files{"prod/apps/root.yaml": treetest.App{Name: "root", Path: "prod"}.YAML()}), false},
		"as many left out as listed":         {listed("").With(treetest.Files{"prod/kustomization.yaml": "resources: [apps/a.yaml, apps/b.yaml]"}), true},
		"listed from the folder above":       {listed(", apps/old.yaml"), true},
		"a patch for an unseen argocd-cm":    {inflating.With(treetest.Files{"argocd.yaml": remote}), false},
		"roots in different folders":         {twoRoots("k3s/root.yaml"), false},
		"a folder for each cluster":          {switchable.With(treetest.Files{"clusters/east/a.yaml": app("one", "helm: {valueFiles: [on.yaml]}"), "clusters/west/a.yaml": app("two", "helm: {valueFiles: [on.yaml]}")}), false},
		"another name for Argo CD's cluster": {onEdge("edge"), false},
		"another cluster":                    {onEdge("in-cluster"), true},
		"a glob that must cross":             {globbed(treetest.Files{"apps/core/a/app.yaml": app("a", "")}), false},
		"a glob that crosses by chance":      {globbed(treetest.Files{"apps/a/app.yaml": app("a", ""), "apps/b/old/app.yaml": elsewhere("b")}), true},
		"the new globbing":                   {byFiles("configs:\n  params:\n    applicationsetcontroller.enable.new.git.file.globbing: 'true'\n"), false},
		"a shallower file among deep ones":   {globbed(treetest.Files{"apps/core/a/app.yaml": app("a", ""), "apps/core/b/app.yaml": elsewhere("b"), "apps/c/app.yaml": elsewhere("c")}), false},
		"a hidden folder among deep ones":    {globbed(treetest.Files{"apps/core/a/app.yaml": app("a", ""), "apps/.trash/b/app.yaml": elsewhere("b")}), true},
		"two words on the globbing":          {byFiles("a: {new.git.file.globbing: true}\nb: {new.git.file.globbing: false}\n"), true},
		"a variable without braces":          {treetest.Files{"a.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: in-cluster, namespace: $namespace"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}, false},
		"overwritten metadata":               {withRoot("", treetest.Files{"m/a.yaml": treetest.ConfigMap("a, annotations: {a: 1}") + treetest.ConfigMap("a")}), true},
		"the new globbing in a comment":      {byFiles("# applicationsetcontroller.enable.new.git.file.globbing: 'true'\n"), true},
		"a subchart in Git LFS":              {packed("version https://git-lfs.github.com/spec/v1\noid sha256:0\n"), false},
		"a damaged subchart":                 {packed("no archive"), true},
		"a chart that is disabled":           {switchable.With(treetest.Files{"a.yaml": app("a", "helm: {valuesObject: {web: {enabled: false}}}")}), false},
		"a chart that is enabled in vain":    {switchable.With(treetest.Files{"a.yaml": app("a", "helm: {valuesObject: {web: {enabled: true}, db: {enabled: false}}}")}), true},
		"a wrong namespace that is unused":   {treetest.Files{"a.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: in-cluster, namespace: NAMESPACE"}.YAML(), "m/a.yaml": treetest.ConfigMap("a, namespace: shop")}, false},
		"a folder that no value names":       {besideAppsChart("scratch"), false},
		"a folder that a value names":        {besideAppsChart("apps/b"), true},
		"roots in one folder":                {twoRoots("gke/other.yaml"), true},
		"a node port that is overwritten":    {withRoot("", treetest.Files{"m/a.yaml": service("a", nodePort) + service("b", nodePort) + service("b", "ports: [{port: 80}]")}), false},
		"a fault that is overwritten":        {withRoot("", treetest.Files{"m/a.yaml": service("a", "ports: [{port: 0}]") + service("a", "ports: [{port: 80}]")}), false},
		"a fault that overwrites":            {withRoot("", treetest.Files{"m/a.yaml": service("a", "ports: [{port: 80}]") + service("a", "ports: [{port: 0}]")}), true},
		"a node port that overwrites":        {withRoot("", treetest.Files{"m/a.yaml": service("a", nodePort) + service("b", "ports: [{port: 80}]") + service("b", nodePort)}), true},
		"the only argocd-cm":                 {inflating, true},
	} {
		found := strings.Join(findings(t, c.files.Walk(t)), "\n")
		assert.Equal(t, c.hasError, strings.Contains(found, "error "), "%s: %s", name, found)
	}
}

func TestWhatArgoCDDropsIsOnlyReportedAsDropped(t *testing.T) {
	t.Parallel()
	narrow := project("team", "sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], namespaceResourceWhitelist: [{group: argoproj.io, kind: '*'}]")
	excluded := withRoot("project: team", treetest.Files{"m/all.yaml": narrow + treetest.Object("coordination.k8s.io/v1", "Lease", "a", "")})
	assert.Equal(t, []string{"error excluded-kind"}, findings(t, excluded.Walk(t)))

	twice := withRoot("", treetest.Files{
		"m/1.yaml": treetest.App{Name: "b", Path: "gone"}.YAML(), "m/2.yaml": treetest.App{Name: "b", Path: "n"}.YAML(), "n/a.yaml": treetest.ConfigMap("a"),
	})
	assert.Equal(t, []string{"error duplicate-name", "warning bad-path"}, findings(t, twice.Walk(t)))
}

func TestAnApplicationInAnotherNamespaceNeedsTheSettingAndItsProject(t *testing.T) {
	t.Parallel()
	guest := treetest.App{Name: "guest", Path: "leaf", Metadata: "namespace: team-a", Spec: "project: team"}.YAML()
	for _, c := range [][3]string{
		{"team-a", "team-*", ""},
		{"team-a", "team-b", "error project-forbids"},
		{"team-b", "team-a", "warning unwatched-namespace"},
	} {
		all := guest + treetest.Object("v1", "ConfigMap", "argocd-cmd-params-cm, namespace: argocd", "data: {application.namespaces: "+c[0]+"}") +
			project("team", "sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], sourceNamespaces: ['"+c[1]+"']")
		assert.Equal(t, c[2], strings.Join(findings(t, withRoot("", treetest.Files{"m/all.yaml": all, "leaf/a.yaml": treetest.ConfigMap("a")}).Walk(t)), "\n"), c)
	}
}

func TestAChartIsCheckedWithoutItsWithheldFiles(t *testing.T) {
	t.Parallel()
	const locked, pointer = "\x00GITCRYPT\x00\x01\x02", "version https://git-lfs.github.com/spec/v1\n"
	const invalid, unchecked = "error invalid-object spec.ports[0].port", "warning not-checked"
	service := treetest.Object("v1", "Service", "a", "spec: {ports: [{port: 70000}]}")
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"a template": {treetest.Files{"m/templates/secret.yaml": locked}, []string{invalid, unchecked}},
		"a template that another includes": {
			treetest.Files{"m/templates/secret.yaml": locked, "m/templates/sum.yaml": `# {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}`}, []string{invalid, unchecked},
		},
		"a packed subchart":                  {treetest.Files{"m/charts/db-1.0.0.tgz": pointer}, []string{invalid, unchecked}},
		"the defaults":                       {treetest.Files{"m/values.yaml": locked}, []string{"warning invalid-object spec.ports[0].port", unchecked}},
		"an icon":                            {treetest.Files{"m/icon.png": pointer}, []string{invalid}},
		"an icon beside a file that is read": {treetest.Files{"m/icon.png": pointer, "m/templates/a.yaml": `# {{ .Files.Get "dash.json" }}`}, []string{invalid}},
		"another environment's values":       {treetest.Files{"m/prod/values.yaml": locked}, []string{invalid}},
		"a helper":                           {treetest.Files{"m/templates/_ports.txt": locked}, []string{"warning invalid-object spec.ports[0].port", unchecked}},
		"a file that a template reads": {
			treetest.Files{"m/key.txt": locked, "m/templates/key.yaml": `# {{ .Files.Get "key.txt" }}`}, []string{"warning invalid-object spec.ports[0].port", unchecked},
		},
	} {
		assert.ElementsMatch(t, c.want, findings(t, withRoot("", treetest.Chart("m", service).With(c.files)).Walk(t)), name)
	}
}

func TestAClusterSecretWithoutDataNamesNoCluster(t *testing.T) {
	t.Parallel()
	set := treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "web", "spec: {generators: [{clusters: {selector: {matchLabels: {os: linux}}}}], "+
		"template: {metadata: {name: 'web-{{name}}'}, spec: {project: default, source: {repoURL: '"+treetest.Repo+"', path: m}, destination: {name: '{{name}}', namespace: shop}}}}")
	secret := func(data string) string {
		return treetest.Object("v1", "Secret", "cluster-1, labels: {argocd.argoproj.io/secret-type: cluster, os: linux}", data)
	}
	files := treetest.Files{"set.yaml": set, "m/a.yaml": treetest.ConfigMap("a")}
	assert.Equal(t, []string{"warning not-checked"}, findings(t, files.With(treetest.Files{"labels.yaml": secret("")}).Walk(t)))
	other := treetest.Object("v1", "Secret", "dev, labels: {argocd.argoproj.io/secret-type: cluster}", "stringData: {name: dev, server: 'https://dev.example.com'}")
	assert.Equal(t, []string{"warning not-checked"}, findings(t, files.With(treetest.Files{"labels.yaml": secret("") + other}).Walk(t)), "though another cluster is known")
	assert.Contains(t, findings(t, files.With(treetest.Files{"labels.yaml": secret("stringData: {url: 'https://edge.example.com'}")}).Walk(t)), "error destination")
	assert.Empty(t, findings(t, files.With(treetest.Files{"labels.yaml": secret("stringData: {name: edge, server: 'https://edge.example.com'}")}).Walk(t)))
}

func TestAValuesFileThatHoldsManifestsIsNoSkippedManifest(t *testing.T) {
	t.Parallel()
	files := withRoot("", treetest.Files{"m/a.yaml": treetest.ConfigMap("a")})
	assert.Empty(t, findings(t, files.With(treetest.Files{"m/values.yaml": "dashboards: {apiVersion: 1}\nclaim:\n  metadata: {name: a}\n"}).Walk(t)))
	assert.Equal(t, []string{"warning skipped-file"}, findings(t, files.With(treetest.Files{"m/b.yaml": "{apiVersion: v1, metadata: {name: a}}"}).Walk(t)))
}

func TestARootMayLieInTheFolderOfAChartThatIsDeployed(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("m", treetest.ConfigMap("a")).With(treetest.Files{
		"m/app.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/bootstrap.yaml": treetest.App{Name: "root", Path: "gone"}.YAML(),
	})
	assert.Equal(t, []string{"error bad-path"}, findings(t, files.Walk(t)))
	files["m/templates/more.yaml"] = `{{ if .Values.more }}{{ .Files.Get "bootstrap.yaml" }}{{ end }}`
	assert.Empty(t, findings(t, files.Walk(t)), "the chart decides whether it is deployed")
}

func TestAKindThatAProjectListsAsClusterScopedIsTakenForThat(t *testing.T) {
	t.Parallel()
	for listed, want := range map[string][]string{"Signer": nil, "Other": {"error project-forbids"}} {
		team := project("team", "sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], namespaceResourceWhitelist: [{group: '', kind: '*'}], "+
			"clusterResourceWhitelist: [{group: example.com, kind: "+listed+"}]")
		files := withRoot("project: team", treetest.Files{"project.yaml": team, "m/a.yaml": treetest.Object("example.com/v1", "Signer", "a, namespace: shop", "")})
		assert.Equal(t, want, findings(t, files.Walk(t)), listed)
	}
}
