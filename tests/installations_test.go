package tests

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// placed returns each Application that aicr inspect shows, as "name on cluster", with its remarks.
func (w *workspace) placed(args ...string) (rows []string) {
	w.t.Helper()
	var tree struct {
		Applications []struct {
			Name, Cluster string
			Remarks       []string
		}
	}
	require.NoError(w.t, json.Unmarshal([]byte(w.exits(0, append([]string{"inspect", ".", "--offline", "--format=json"}, args...)...).stdout), &tree))
	for _, app := range tree.Applications {
		rows = append(rows, strings.Join(append([]string{app.Name + " on " + app.Cluster}, app.Remarks...), "; "))
	}
	return rows
}

// rules returns what aicr verify finds, as "severity rule application".
func (w *workspace) rules(code int, dir string) (rows []string) {
	w.t.Helper()
	var report struct {
		Findings []struct{ Severity, Rule, Application string }
	}
	require.NoError(w.t, json.Unmarshal([]byte(w.exits(code, "verify", dir, "--offline", "--format=json").stdout), &report))
	for _, finding := range report.Findings {
		rows = append(rows, finding.Severity+" "+finding.Rule+" "+finding.Application)
	}
	return rows
}

// setOver is the ApplicationSet all, which puts the folder web on each cluster that its generator names.
func setOver(generator string) string {
	return "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all}, spec: {generators: [" + generator + "], " +
		"template: {metadata: {name: 'web-{{name}}'}, spec: {destination: {name: '{{name}}'}, " + ownSource("path: web") + "}}}}"
}

func projectAllowing(destination string) string {
	return "---\n{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default}, spec: {sourceRepos: ['*'], destinations: [{" + destination + "}]}}\n"
}

func clusterSecret(name, server string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: c, labels: {argocd.argoproj.io/secret-type: cluster}}, stringData: {name: %s, server: %q}}", name, server)
}

func TestEachValueFileOfARootChartIsAnArgoCD(t *testing.T) {
	t.Parallel()
	app := strings.Replace(appWith("web", "in-cluster", ownSource("path: say, helm: {values: 'text: {{ .Values.text }}'}")), "namespace: web", "namespace: {{ .Values.env }}", 1)
	w := newClone(t, merged(sayingChart("say"), fixture.Files{
		"say/templates/name.yaml": mapSaying("{{ .Release.Name }}"),
		"envs/Chart.yaml":         "{apiVersion: v2, name: envs, version: 1.0.0}", "envs/templates/all.yaml": app + projectAllowing("name: in-cluster, namespace: {{ .Values.env }} "),
		"envs/values-dev.yaml": "{env: dev, text: one}", "envs/values-prod.yaml": "{env: prod, text: two}",
	}))
	assert.Equal(t, []string{"web@dev on in-cluster (dev)", "web@prod on in-cluster (prod)"}, w.placed())
	assert.Equal(t, []string{"web on in-cluster"}, w.placed("--root=envs/values-prod.yaml"))
	assert.Equal(t, []string{"two", "web"}, w.said("web@prod", "--offline"))
	assert.Equal(t, []string{"one", "web", "two", "web"}, w.said("web", "--offline"))
	w.exits(0, "verify", ".", "--offline")

	// One Argo CD is left, and keeps its name for the comparison.
	w.runGit("rm -q envs/values-dev.yaml")
	changes := w.exits(1, "diff", ".", "--base=HEAD", "--offline").stdout
	assert.Contains(t, changes, "web@dev")
	assert.NotContains(t, changes, "prod")
}

func TestRootsOfOneNameInTwoFoldersAreForTwoArgoCDs(t *testing.T) {
	t.Parallel()
	root := func(env string) string { return appWith("root", "in-cluster", ownSource("path: apps/"+env)) }
	web := appWith("web", "in-cluster", ownSource("path: web"))
	w := newClone(t, fixture.Files{
		"boot/dev/root.yaml": root("dev"), "boot/prod/root.yaml": root("prod"), "apps/dev/web.yaml": web, "apps/prod/web.yaml": web, "web/map.yaml": mapSaying("web"),
	})
	assert.Equal(t, []string{
		"root on in-cluster", "web on in-cluster", "root@boot-prod on in-cluster (boot-prod)", "web@boot-prod on in-cluster (boot-prod)",
	}, w.placed())
	assert.Equal(t, []string{"warning duplicate-name root@boot-prod"}, w.rules(0, "."))
	assert.Contains(t, w.exits(1, "verify", ".", "--offline", "--root=boot/dev/root.yaml", "--root=boot/prod/root.yaml").stdout, "duplicate-name")

	for _, env := range []string{"dev", "prod"} {
		w.runGit("mv boot/" + env + " boot/x")
		assert.Equal(t, "No object changes.\n", w.exits(0, "diff", ".", "--base=HEAD", "--offline").stdout, env)
		w.runGit("mv boot/x boot/" + env)
	}

	// A new first folder takes the plain names, which moves nothing.
	w.write(fixture.Files{"boot/a/root.yaml": root("a"), "apps/a/web.yaml": web})
	changes := w.exits(1, "diff", ".", "--base=HEAD", "--offline").stdout
	assert.NotContains(t, changes, "boot-dev")
	assert.NotContains(t, changes, "boot-prod")
}

func TestFoldersThatMirrorEachOtherAreEachOneArgoCD(t *testing.T) {
	t.Parallel()
	files := fixture.Files{"web/map.yaml": mapSaying("web"), "clusters/prod/secrets/edge.yaml": clusterSecret("edge", "https://edge.example.com")}
	for _, env := range []string{"dev", "prod"} {
		files["clusters/"+env+"/apps/web.yaml"] = appWith("web", "in-cluster", ownSource("path: web, directory: {exclude: "+env+"}"))
		files["clusters/"+env+"/infra/set.yaml"] = setOver("{clusters: {}}")
	}
	assert.Equal(t, []string{
		"web on in-cluster", "web-in-cluster on in-cluster",
		"web@clusters-prod on in-cluster (clusters-prod)", "web-edge@clusters-prod on edge (clusters-prod)", "web-in-cluster@clusters-prod on in-cluster (clusters-prod)",
	}, newClone(t, files).placed())
}

func TestRenderFindsANameInEachArgoCD(t *testing.T) {
	t.Parallel()
	root, web := func(path string) string { return appWith("root", "in-cluster", ownSource("path: "+path)) }, appWith("web", "in-cluster", ownSource("path: web"))
	w := newClone(t, fixture.Files{
		"boot/dev/root.yaml": root("dev"), "dev/web.yaml": web, "web/map.yaml": mapSaying("web"),
		"boot/prod/root.yaml": root("prod"), "prod/apps.yaml": appWith("apps", "in-cluster", ownSource("path: chart")),
		"chart/Chart.yaml": "{apiVersion: v2, name: apps, version: 1.0.0}", "chart/templates/web.yaml": web,
	})
	assert.Equal(t, []string{"web", "web"}, w.said("web", "--offline"))
}

func TestARootChartSaysWhichValuesItPassesOver(t *testing.T) {
	t.Parallel()
	w := newClone(t, fixture.Files{
		"boot/Chart.yaml": "{apiVersion: v2, name: boot, version: 1.0.0}", "boot/templates/web.yaml": appWith("web", "in-cluster", ownSource("path: '{{ .Values.path }}'")),
		"boot/values.yaml": "path: web", "boot/values-dev.yaml": "{}", "web/map.yaml": mapSaying("web"),
	})
	const start = "the chart boot is taken to be installed with "
	assert.Equal(t, []string{start + "its defaults, and not with values-dev.yaml; choose with --root"}, said("note", w.exits(0, "verify", ".", "--offline")))
	w.write(fixture.Files{"boot/values-test.yaml": "{}"})
	assert.Equal(t, []string{start + "each of its value files, and not with its defaults alone; choose with --root"}, said("note", w.exits(0, "verify", ".", "--offline")))
	assert.Empty(t, w.exits(0, "verify", ".", "--offline", "--root=boot").stderr)
}

func TestRootsThatNoYAMLFileShows(t *testing.T) {
	t.Parallel()
	app := func(name string) string { return appWith(name, "in-cluster", ownSource("path: web")) }
	remote := "helmCharts: [{name: %s, version: 1.0.0, repo: 'https://charts.example.com'}]"
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"Jsonnet": {fixture.Files{
			"lib/app.libsonnet": fmt.Sprintf(`function(name) {apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: {name: name}, `+
				`spec: {destination: {name: "in-cluster"}, source: {repoURL: %q, path: "web"}}}`, repoURL),
			"root.jsonnet": "[(import 'lib/app.libsonnet')('made')]", "other/main.jsonnet": "function(needed) {}",
		}, []string{"made on in-cluster"}},
		"a local chart in a kustomization": {fixture.Files{
			"boot/kustomization.yaml": "helmCharts: [{name: own, valuesInline: {name: inflated}}]", "boot/charts/own/values.yaml": "name: default",
			"boot/charts/own/Chart.yaml": "{apiVersion: v2, name: own, version: 1.0.0}", "boot/charts/own/templates/app.yaml": strings.ReplaceAll(app("NAME"), "NAME", "{{ .Values.name }} "),
		}, []string{"inflated on in-cluster"}},
		"a chart of Applications": {
			fixture.Files{"boot/kustomization.yaml": fmt.Sprintf(remote, "my-app-of-apps"), "other/kustomization.yaml": fmt.Sprintf(remote, "redis")},
			[]string{"boot on in-cluster; not checked: my-app-of-apps 1.0.0 is not in the cache (--offline)"},
		},
		"a chart whose values come from elsewhere": {fixture.Files{
			"boot/Chart.yaml": "{apiVersion: v2, name: boot, version: 1.0.0}", "boot/templates/app.yaml": appWith("env", "in-cluster", ownSource("path: 'envs/{{ .Values.env }}'")),
		}, []string{"env on in-cluster; not checked: nothing gives the chart boot its value env (name a value file with --root), and so: bad path: the repository has no folder envs/"}},
		"a broken file below such a chart": {fixture.Files{
			"boot/Chart.yaml": "{apiVersion: v2, name: boot, version: 1.0.0}", "boot/templates/app.yaml": appWith("web{{ .Values.suffix }} ", "in-cluster", ownSource("path: bad")),
			"bad/kustomization.yaml": "secretGenerator: [{name: a, literals: [x]}]",
		}, []string{"web on in-cluster; fails to render: kustomize: loading KV pairs: a literal is not key=value"}},
		"inline values of another shape, which may be secret": {merged(sayingChart("k/charts/say"), fixture.Files{
			"root.yaml": appWith("root", "in-cluster", ownSource("path: k")), "k/values.yaml": "auth: false",
			"k/kustomization.yaml": "helmCharts: [{name: say, valuesFile: values.yaml, valuesInline: {auth: {password: hunter2}}}]",
		}), []string{"root on in-cluster; fails to render: valuesInline of the chart say: wrong node kind: expected ScalarNode but got MappingNode"}},
		"UTF-16": {fixture.Files{"root.yaml": "\xff\xfe" + strings.Join(strings.Split(app("web"), ""), "\x00") + "\x00"}, []string{"web on in-cluster"}},
		"a cluster Secret in another namespace": {fixture.Files{
			"set.yaml": setOver("{clusters: {}}"), "c.yaml": strings.Replace(clusterSecret("edge", "https://edge.example.com"), "name: c", "name: c, namespace: other", 1),
		}, []string{"web-in-cluster on in-cluster"}},
		"a null generator": {
			fixture.Files{"root.yaml": app("web"), "set.yaml": setOver("{clusters: null}")},
			[]string{"web on in-cluster", "all on in-cluster; not checked: the Applications of the ApplicationSet all: its clusters generator is null, and so gives none; write at least clusters: {}"},
		},
		"one name in two namespaces that a project takes in": {fixture.Files{
			"a/root.yaml": app("web") + strings.Replace(projectAllowing("server: '*'"), "sourceRepos", "sourceNamespaces: [other], sourceRepos", 1),
			"b/root.yaml": strings.Replace(app("web"), "{name: web}", "{name: web, namespace: other}", 1),
		}, []string{"web on in-cluster", "web on in-cluster"}},
		"a chart that passes on values from elsewhere": {fixture.Files{
			"boot/Chart.yaml": "{apiVersion: v2, name: boot, version: 1.0.0}", "boot/templates/app.yaml": appWith("env", "in-cluster", ownSource("path: absent, helm: {valuesObject: {{ toYaml .Values }} }")),
		}, []string{"env on in-cluster; not checked: nothing gives the chart boot any values (name a value file with --root), and so: bad path: the repository has no folder absent"}},
		"no root: nested values, and a set that is switched off": {fixture.Files{
			"root.yaml": app("web"), "some/values.yaml": "extra:\n  - apiVersion: argoproj.io/v1alpha1\n    kind: Application\n    metadata: {name: a}\n",
			"off.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: idle}, spec: {generators: [{}], template: {}}}",
		}, []string{"web on in-cluster"}},
		"what only an unpatched base reads": {fixture.Files{
			"boot/root.yaml": appWith("root", "in-cluster", ownSource("path: old")), "old/app.yaml": app("left"),
			"boot/kustomization.yaml": "resources: [root.yaml]\npatches: [{target: {name: root}, patch: '- {op: replace, path: /spec/source/path, value: web}'}]",
		}, []string{"root on in-cluster", "left on in-cluster"}},
		"a kustomization in a directory source": {
			fixture.Files{"root.yaml": appWith("root", "in-cluster", ownSource("path: k, directory: {recurse: true}")), "k/kustomization.yaml": "kind: Kustomization"},
			[]string{"root on in-cluster; fails to render: as a directory source it takes k/kustomization.yaml for a manifest, which cannot be applied\n" +
				"  fix: remove directory from the source to have Kustomize build it, or exclude the file"},
		},
		"one name in two namespaces": {
			fixture.Files{"a/root.yaml": app("web"), "b/root.yaml": strings.Replace(app("web"), "{name: web}", "{name: web, namespace: other}", 1)},
			[]string{"web on in-cluster", "web@b on in-cluster (b)"},
		},
		"beside a chart out of reach": {fixture.Files{
			"root.yaml": appWith("root", "in-cluster", ownSource("path: all")), "all/app.yaml": app("child"),
			"all/kustomization.yaml": "resources: [app.yaml]\n" + fmt.Sprintf(remote, "redis"),
		}, []string{
			"all on in-cluster; not checked: redis 1.0.0 is not in the cache (--offline)", "child on in-cluster",
			"root on in-cluster; not checked: redis 1.0.0 is not in the cache (--offline)",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, c.want, newClone(t, merged(c.files, fixture.Files{"web/map.yaml": mapSaying("web")})).placed())
		})
	}
}

func TestFaultsOfRootsAndOfWhatTheyGenerate(t *testing.T) {
	t.Parallel()
	app := func(name string) string {
		return strings.Replace(appWith("web", "in-cluster", ownSource("path: web")), "{name: web}", "{name: "+name+"}", 1)
	}
	named := setOver("{list: {elements: [{name: in-cluster}]}}")
	for name, c := range map[string]struct {
		files fixture.Files
		want  string
	}{
		"a root's name":     {fixture.Files{"a.yaml": app("Web_App")}, "error invalid-object Web_App"},
		"a child's name":    {fixture.Files{"a.yaml": appWith("root", "in-cluster", ownSource("path: apps")), "apps/a.yaml": app("Web_App")}, "error invalid-object root"},
		"a generated name":  {fixture.Files{"a.yaml": strings.Replace(named, "web-{{name}}", "{{.name}}", 1)}, "error invalid-object {{.name}}"},
		"a generated label": {fixture.Files{"a.yaml": strings.Replace(named, "'web-{{name}}'", "web, labels: {a: 'a {{name}}'}", 1)}, "error invalid-object web"},
		"a merge conflict":  {fixture.Files{"a.yaml": app("web"), "b/b.yaml": "<<<<<<< HEAD\nkind: Application\napiVersion: argoproj.io/v1alpha1\n=======\n>>>>>>> x\n"}, "error render-failed b"},
		"a merge that the controller cannot do": {fixture.Files{"a.yaml": app("web"), "b.yaml": strings.Replace(setOver("{merge: {mergeKeys: [name], generators: "+
			"[{clusters: {values: {a: b}}}, {list: {elements: [{name: in-cluster, values: {a: c}}]}}]}}"), "spec: {gen", "spec: {goTemplate: true, gen", 1)}, "error render-failed all"},
		"such a matrix": {fixture.Files{"a.yaml": app("web"), "b.yaml": strings.Replace(setOver("{matrix: {generators: "+
			"[{list: {elements: [{values: {a: c}}]}}, {clusters: {values: {a: b}}}]}}"), "spec: {gen", "spec: {goTemplate: true, gen", 1)}, "error render-failed all"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, []string{c.want}, newClone(t, merged(c.files, fixture.Files{"web/map.yaml": mapSaying("web")})).rules(1, "."))
		})
	}
}

func TestWhatIsOutOfReachHasItsReason(t *testing.T) {
	t.Parallel()
	const locked = "\x00GITCRYPT\x00\xff\x01"
	own := func(name, more string) string { return appWith(name, "c", ownSource("path: "+name+more)) }
	inflates := "helmCharts: [{name: say}]"
	w := newClone(t, merged(sayingChart("values"), sayingChart("twice/base/charts/say"), fixture.Files{
		"root.yaml": own("helm-git", "") + own("jsonnet", "") + own("kustomize", "") + own("plain", "") + own("twice", "") + own("values", ", helm: {valueFiles: [secret.yaml]}") +
			appWith("unfilled", "c", "source: {repoURL: '<<repo>>', targetRevision: '<<branch>>', path: absent}"),
		"helm-git/Chart.yaml":  "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b, version: 1.0.0, repository: 'git+https://git.example.com/b@chart'}]}",
		"jsonnet/main.jsonnet": "import 'secret.libsonnet'", "jsonnet/secret.libsonnet": locked, "plain/secret.yaml": locked, "values/secret.yaml": locked,
		"kustomize/kustomization.yaml": "resources: [secret.yaml]", "kustomize/secret.yaml": locked,
		"twice/kustomization.yaml": "resources: [a, b]", "twice/base/kustomization.yaml": inflates,
		"twice/a/kustomization.yaml": "{resources: [../base], namespace: a}", "twice/b/kustomization.yaml": "{resources: [../base], namespace: b}",
	}))
	assert.Equal(t, []string{
		"helm-git on c; not checked: the chart's dependency b, which needs a Helm plugin for git+https://",
		"jsonnet on c; not checked: jsonnet/secret.libsonnet, which git-crypt has locked",
		"kustomize on c; not checked: kustomize/secret.yaml, which git-crypt has locked",
		"plain on c; not checked: plain/secret.yaml, which git-crypt has locked",
		"twice on c; not checked: the helmCharts of twice/base, which one build includes under two namespaces",
		"unfilled on c; not checked: the repository <<repo>>, which is a placeholder",
		"values on c; not checked: values/secret.yaml, which git-crypt has locked",
	}, w.placed("--root=root.yaml"))
}

func TestAClusterIsOneByItsNameAndByItsServer(t *testing.T) {
	t.Parallel()
	const server, service = "https://edge.example.com", "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"
	byName := appWith("web", "edge", ownSource("path: web"))
	byServer := func(server string) string {
		return strings.Replace(byName, "name: edge", fmt.Sprintf("server: %q", server), 1)
	}
	for name, c := range map[string]struct {
		before, after fixture.Files
		flags         []string
		moves         bool
	}{
		"nothing ties them":       {before: fixture.Files{"app.yaml": byName}, after: fixture.Files{"app.yaml": byServer(server)}, moves: true},
		"a Secret ties them":      {before: fixture.Files{"app.yaml": byName, "c.yaml": clusterSecret("edge", server+"/")}, after: fixture.Files{"app.yaml": byServer(server)}},
		"a new Secret ties them":  {before: fixture.Files{"app.yaml": byServer(server)}, after: fixture.Files{"app.yaml": byName, "c.yaml": clusterSecret("edge", server)}},
		"--clusters ties them":    {before: fixture.Files{"app.yaml": byName}, after: fixture.Files{"app.yaml": byServer(server)}, flags: []string{"--clusters=clusters.txt"}},
		"it is Argo CD's own":     {before: fixture.Files{"app.yaml": byName, "c.yaml": clusterSecret("edge", "https://kubernetes.default.svc")}, after: fixture.Files{"app.yaml": appWith("web", "in-cluster", ownSource("path: web"))}},
		"the cluster is renamed":  {before: fixture.Files{"app.yaml": byName, "c.yaml": clusterSecret("edge", server)}, after: fixture.Files{"app.yaml": appWith("web", "rim", ownSource("path: web")), "c.yaml": clusterSecret("rim", server)}},
		"the name goes elsewhere": {before: fixture.Files{"app.yaml": byName, "c.yaml": clusterSecret("edge", server)}, after: fixture.Files{"c.yaml": clusterSecret("edge", "https://other.example.com")}, moves: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newClone(t, merged(c.before, fixture.Files{"web/service.yaml": service, "clusters.txt": "[{name: edge, server: '" + server + "'}]"}))
			w.write(c.after)
			changes := w.exits(1, append([]string{"diff", ".", "--base=HEAD", "--offline"}, c.flags...)...).stdout
			assert.Equal(t, c.moves, strings.Contains(changes, "recreate"), changes)
			assert.Equal(t, c.moves, strings.Contains(changes, "Service"), changes)
		})
	}

	w := newClone(t, fixture.Files{
		"apps.yaml":        byName + strings.Replace(byServer(server), "{name: web}", "{name: rival}", 1) + projectAllowing("server: 'https://other.example.com', namespace: '*'"),
		"web/service.yaml": service, "c.yaml": clusterSecret("edge", server),
	})
	findings := w.exits(1, "verify", ".", "--offline").stdout
	assert.Contains(t, findings, "shared-object")
	assert.Equal(t, 2, strings.Count(findings, "project-forbids"), findings)
}

func TestAClustersGeneratorSaysThatThereMayBeMoreClusters(t *testing.T) {
	t.Parallel()
	w := newClone(t, fixture.Files{"web/map.yaml": mapSaying("web"), "none.txt": "[]", "set.yaml": setOver("{clusters: {}}")})
	assert.Equal(t, []string{"web-in-cluster on in-cluster"}, w.placed())
	const note = "note: the tree has no cluster Secret, so its ApplicationSets see only Argo CD's own cluster; name any others with --clusters\n"
	for _, command := range [][]string{{"inspect", "."}, {"render", "."}, {"verify", "."}, {"diff", ".", "--base=HEAD"}} {
		assert.Equal(t, note, w.exits(0, append(command, "--offline")...).stderr, command)
		assert.Empty(t, w.exits(0, append(command, "--offline", "--clusters=none.txt")...).stderr, command)
	}
}
