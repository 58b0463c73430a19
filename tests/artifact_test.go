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

func TestBundleAsAnArtifact(t *testing.T) {
	t.Parallel()
	chart := func(note string) fixture.Chart {
		return fixture.NewChart(t, "web", "1.0.0", fixture.Files{
			"values.yaml": "limits: {cpu: 1, memory: 2}", "NOTE": note,
			"templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {limits: {{ toJson .Values.limits | quote }}}\n",
		})
	}
	charts, source := serveCharts(t, chart("first"))
	registry := newWatchedRegistry(t)
	repo := "oci://" + registry.host + "/stack"
	w := newWorkspace(t, fixture.Files{
		"pod.yaml":    podWith("nginx:1"),
		"recipe.yaml": fmt.Sprintf("componentRefs: [{name: web, namespace: web, source: %q, version: 1.0.0, overrides: {limits: {cpu: null}}, rawManifestFiles: [pod.yaml]}]", source),
	})
	run := func(code int, args ...string) outcome {
		t.Helper()
		return w.exits(code, append(args, "--plain-http")...)
	}
	push := func(code int, to string, more ...string) outcome {
		t.Helper()
		return run(code, append([]string{"bundle", "-r", "recipe.yaml", "-o", to}, more...)...)
	}

	push(1, repo+":v1", "--check")
	digest := strings.TrimSuffix(push(0, repo+":v1").stdout, "\n")
	assert.Equal(t, registry.digest(t, "stack:v1"), digest)
	assert.Equal(t, digest+"\n", push(0, repo+":v1").stdout)
	push(0, repo+":v1", "--check")
	assert.Equal(t, digest+"\n", push(0, "oci-layout:disk:v1", "--repo", repo).stdout)

	w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "argocd", "--repo", repo, "--revision=v1", "-o", "folder")
	files := w.read("folder")
	assert.Equal(t, object{"repoURL": source, "chart": "web", "targetRevision": "1.0.0", "helm": object{"values": "limits:\n  cpu: null\n"}},
		dig(parse(t, files["001-web/application.yaml"]), "spec", "source"))
	assert.Equal(t, object{"repoURL": repo, "targetRevision": "v1", "path": "002-web-post", "helm": object{"releaseName": "web-post"}},
		dig(parse(t, files["002-web-post/application.yaml"]), "spec", "source"))
	rendered := w.exits(0, "render", "folder").stdout
	assert.Contains(t, rendered, `{\"memory\":2}`)
	for _, reference := range []string{repo + ":v1", repo + "@" + digest, "oci-layout:disk:v1"} {
		assert.Equal(t, rendered, run(0, "render", reference).stdout)
	}
	run(0, "verify", repo+":v1")
	run(0, "diff", repo+":v1", "oci-layout:disk:v1")
	assert.Contains(t, run(3, "inspect", repo+":none").stderr, "not found")

	assert.Contains(t, push(2, repo+":v1", "--vendor-charts").stderr, "holds other bytes\n  there: "+digest)
	assert.Equal(t, digest, registry.digest(t, "stack:v1"))
	assert.Equal(t, push(0, repo+":v1", "--vendor-charts", "--force").stdout, registry.digest(t, "stack:v1")+"\n")

	// On another machine, with a chart that has changed under its version.
	charts.Add(chart("second"))
	w.env = isolated(t.TempDir())
	for _, tag := range []string{":v1", ":v2"} {
		assert.Contains(t, push(3, repo+tag, "--vendor-charts", "--force").stderr, "the bytes are not the pinned ones")
	}
	push(0, repo+":v2", "--vendor-charts", "--update-pins", "--argocd-ordered-upgrades")
	run(0, "verify", repo+":v2")

	assert.Contains(t, push(2, repo+":v0", "--update-pins", "--revision=main").stderr, "--revision: the Applications would deploy the tag main, and this bundle goes to v0")
	assert.Contains(t, push(0, repo+":v0", "--update-pins", "--revision=main", "--repo", repo+"-copy", "--drop=vendor-charts", "--drop=argocd-ordered-upgrades").stderr, "warning: the Applications read the tag main, and this bundle goes to v0")
	assert.Equal(t, []string{"--repo " + repo + "-copy"}, forgottenIn(push(2, repo+":v0", "--force")))
	assert.NotContains(t, push(0, "oci-layout:other", "--repo", repo, "--revision=v1").stderr, "read the tag")

	for message, args := range map[string][]string{
		"ordered upgrades follow the artifact's digest": {repo + ":v3", "--argocd-ordered-upgrades"},
		"cannot read a bundle from a registry":          {repo + ":v3", "--deployer=argocd-terraform"},
		"is not read from Git":                          {repo + ":v3", "--repo", repoURL},
		"lies at the top of its artifact":               {repo + ":v3", "--repo-path=a"},
		"this is not a tag":                             {repo + ":v3", "--revision=a/b"},
		"forbids pushing":                               {repo + ":v3", "--offline"},
		"not a repository with a tag":                   {repo},
		"cannot be chosen":                              {repo + "@" + digest},
		"pass --repo oci://HOST/REPO":                   {"oci-layout:other"},
		"neither a registry nor a layout":               {"oci:disk:v1"},
		"--repo: this deployer cannot read a bundle":    {"module", "--deployer=argocd-terraform", "--repo", repo},
	} {
		assert.Contains(t, push(2, args[0], args[1:]...).stderr, message)
	}
}

func TestSiteAsAnArtifact(t *testing.T) {
	t.Parallel()
	const repo = "oci://registry.example.com/site"
	w := newWorkspace(t, fixture.Files{
		"pod.yaml": podWith("nginx:1"), "recipe.yaml": "componentRefs: [{name: app, namespace: app, rawManifestFiles: [pod.yaml]}]",
		"site.yaml": "projects: true\nclusters: [{name: east, recipe: recipe.yaml, destination: {name: east}}]",
	})
	w.exits(0, "bundle", "--site=site.yaml", "--repo", repo, "-o", "oci-layout:disk", everyImage)
	assert.Equal(t, []string{"mirror.example.com/all/docker.io/library/nginx:1"}, w.images("oci-layout:disk"))
	w.exits(0, "verify", "oci-layout:disk")
	assert.Contains(t, w.exits(2, "bundle", "-r", "recipe.yaml", "--repo", repo, "-o", "oci-layout:disk:v2").stderr,
		"error: oci-layout:disk: the last run had settings that this run does not name:\n    --site FILE\n")
}

func TestAnArtifactLacksNoCluster(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"pod.yaml": podWith("nginx:1"), "recipe.yaml": "componentRefs: [{name: app, namespace: app, rawManifestFiles: [pod.yaml]}]",
		"site.yaml": "clusters: [{name: east, recipe: recipe.yaml, destination: {name: east}}, {name: west, recipe: recipe.yaml, destination: {name: west}}]",
	})
	whole := []string{"bundle", "--site=site.yaml", "--repo=oci://registry.example.com/site", "--output=oci-layout:disk:v1"}
	assert.Contains(t, w.exits(2, append(whole, "--cluster=east")...).stderr, "run once without --cluster")
	assert.Equal(t, w.exits(0, whole...).stdout, w.exits(0, append(whole, "--cluster=east")...).stdout)
}

func TestAHandWrittenApplicationReadsAFolderOfAnArtifact(t *testing.T) {
	t.Parallel()
	repo := "oci://" + newWatchedRegistry(t).host + "/stack"
	w := newWorkspace(t, merged(handWritten(), two("source: {repoURL: '"+repo+"', targetRevision: v1, path: 001-pushed/templates}"), fixture.Files{
		"recipe.yaml": "componentRefs: [{name: pushed, rawManifestFiles: [pushed.yaml]}]", "pushed.yaml": configMap("pushed", "a: b"),
	}))
	w.exits(0, "bundle", "-r", "recipe.yaml", "-o", repo+":v1", "--plain-http")
	rendered := w.exits(0, "render", ".", "two", "--root", "root.yaml", "--plain-http").stdout
	assert.Equal(t, parseAll(t, configMap("pushed", "a: b")), parseAll(t, rendered))
}

// The e2e suite holds the same forms against the repo-server.
func TestTheFormsOfAnOCISource(t *testing.T) {
	t.Parallel()
	registry := fixture.NewRegistry()
	forms, url := registry.PushArtifactForms(t), strings.Replace(serve(t, registry), "http://", "oci://", 1)+"/forms"
	var roots strings.Builder
	for name, form := range forms {
		roots.WriteString("---\n" + app(name, 0, fmt.Sprintf("source: {repoURL: %q, targetRevision: %q, path: .}", url, form.Revision)) + "\n")
	}
	w := newWorkspace(t, fixture.Files{"root.yaml": roots.String()})
	var report struct {
		Findings []struct{ Rule, Application, Message string }
	}
	require.NoError(t, json.Unmarshal([]byte(w.exits(1, "verify", ".", "--root=root.yaml", "--plain-http", "--format=json").stdout), &report))
	failures := map[string]string{}
	for _, finding := range report.Findings {
		if finding.Rule == "render-failed" {
			failures[finding.Application] = finding.Message
		}
	}
	render, want := []string{"render", ".", "--root=root.yaml", "--plain-http", "--output=out"}, map[string]string{}
	for name, form := range forms {
		if form.Refusal != "" {
			assert.Contains(t, failures[name], form.Refusal, name)
		} else {
			render, want[name] = append(render, name), form.Gives
		}
	}
	w.exits(0, render...)
	rendered := w.read("out")
	for name, gives := range want {
		assert.Equal(t, gives, dig(parse(t, rendered[name+".yaml"]), "metadata", "name"), name)
	}
}
