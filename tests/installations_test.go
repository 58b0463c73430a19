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
		"template: {metadata: {name: 'web-{{name}}'}, spec: {project: default, destination: {name: '{{name}}'}, " + ownSource("path: web") + "}}}}"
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
	web := inArgoCD(appWith("web", "in-cluster", ownSource("path: web")))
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
	assert.Regexp(t, `project-forbids\] rival: .*\n.*\n +also in 1 more place: web: `, findings)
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
