package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestACloneWithAutocrlfGivesTheSameBundle(t *testing.T) {
	t.Parallel()
	inputs := merged(victim(configMap("a", "a: b")), fixture.Files{
		"recipe.yaml":          "componentRefs:\n- {name: a, namespace: a, path: chart}\n- {name: b, namespace: b, type: Kustomize, path: k}\n",
		"chart/Chart.yaml":     "apiVersion: v2\nname: chart\nversion: 1.0.0\ndependencies:\n- {name: lib, version: 1.0.0, repository: 'file://../lib'}\n",
		"chart/.helmignore":    "*.bak\n",
		"chart/files/binary":   "\x00\r\n",
		"chart/files/controls": "\x01\x02\r\n",
		"chart/files/mixed":    "a\r\nb\n",
		"lib/Chart.yaml":       "apiVersion: v2\nname: lib\nversion: 1.0.0\n",
		"k/kustomization.yaml": "resources: [a.yml]\nconfigMapGenerator:\n- {name: g, files: [run.sh], envs: [settings.env]}\n",
		"k/a.yml":              configMap("k", "a: b"),
		"k/run.sh":             "#!/bin/sh\ntrue\n",
		"k/settings.env":       "A=b\n",
	})
	origin, clone := newWorkspace(t, inputs), newWorkspace(t, nil)
	origin.bundle()
	fixture.Commit(t, origin.dir, nil)
	for _, name := range []string{"binary", "controls", "mixed"} {
		assert.Equal(t, inputs["chart/files/"+name], origin.read("bundle")["001-a/files/"+name])
	}

	fixture.Git(t, clone.dir, "clone", "--quiet", "--config=core.autocrlf=true", origin.dir, ".")
	require.Equal(t, "#!/bin/sh\r\ntrue\r\n", clone.read("k")["run.sh"])
	clone.bundle("--check")
	require.NoError(t, os.RemoveAll(clone.path("bundle")))
	clone.bundle()
	assert.Equal(t, origin.read("bundle"), clone.read("bundle"))
}

func TestAFileThatIsDeclaredBinaryKeepsItsLineEnds(t *testing.T) {
	t.Parallel()
	w := newClone(t, merged(sayingChart("web"), fixture.Files{
		"recipe.yaml": "componentRefs: [{name: web, namespace: apps, path: web}]", ".gitattributes": "*.bat -text", "web/run.bat": "a\r\n", "web/notes.txt": "a\r\n",
	}))
	w.bundle()
	files := w.read("bundle")
	assert.Equal(t, []string{"a\r\n", "a\n"}, []string{files["001-web/run.bat"], files["001-web/notes.txt"]})
}

func TestAnInvisibleCharacterInASettingsPathIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, merged(sayingChart("web"), fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: apps, path: web}]"}))
	assert.Equal(t, []string{"--set: a key has a zero width space (U+200B)"}, said("error", w.exits(2, bundleArgs("--set", "web:a.te\u200bxt=b")...)))
}

func TestPinsOutliveAMerge(t *testing.T) {
	t.Parallel()
	original, changed := webChart(t, "1.0.0", "original"), webChart(t, "1.0.0", "changed")
	repository, url := serveCharts(t, original)
	w := newWorkspace(t, nil)
	commit := func(comment string, more ...string) {
		w.write(fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0") + "\n# " + comment + "\n"})
		w.bundle(append(more, "--vendor-charts")...)
		fixture.Commit(t, w.dir, nil)
	}
	merge := func(branch string) {
		require.Error(t, w.command("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "merge", branch).Run())
		w.write(fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
		require.NoError(t, os.RemoveAll(filepath.Join(w.home, "cache")))
	}
	force := bundleArgs("--vendor-charts", "--force")
	commit("base")
	fixture.Git(t, w.dir, "switch", "--quiet", "--create", "other")
	commit("other")
	fixture.Git(t, w.dir, "switch", "--quiet", "main")
	commit("main")

	merge("other")
	assert.Equal(t, "error: bundle/provenance.yaml: has a Git merge conflict", firstLine(w.exits(2, bundleArgs("--vendor-charts")...).stderr))
	repository.Add(changed)
	assert.Equal(t, "error: web: web 1.0.0 from "+url+": the bytes are not the pinned ones", firstLine(errorsOf(w.exits(3, force...))))
	repository.Add(original)
	w.exits(0, force...)
	fixture.Commit(t, w.dir, nil)

	repository.Add(changed)
	start, _, _ := strings.Cut(w.read("bundle")["provenance.yaml"], "pins:")
	for _, damage := range []func(){
		func() { w.write(fixture.Files{"bundle/provenance.yaml": "<<<<<<< HEAD\n=======\n>>>>>>> other\n"}) },
		func() { w.write(fixture.Files{"bundle/provenance.yaml": start}) },
		func() { w.write(fixture.Files{"bundle/provenance.yaml": "pins: [\n"}) },
		func() { w.write(fixture.Files{"bundle/provenance.yaml": ""}) },
		func() { require.NoError(t, os.Remove(w.path("bundle/provenance.yaml"))) },
	} {
		damage()
		assert.Equal(t, "error: recipe.yaml:2: the bundle's provenance.yaml is damaged or missing, so the pin of web 1.0.0 cannot be checked", firstLine(w.exits(2, force...).stderr))
	}
	w.exits(0, append(force, "--update-pins")...)
	assert.Equal(t, configMap("web", "text: changed"), w.read("bundle")["001-web/templates/cm.yaml"])

	// Both branches have pinned it, to other bytes.
	record := w.read("bundle")["provenance.yaml"]
	line := "    sha256: " + changed.Digest() + "\n"
	w.write(fixture.Files{"bundle/provenance.yaml": strings.Replace(record, line, "<<<<<<< HEAD\n"+line+"||||||| base\n=======\n    sha256: "+original.Digest()+"\n>>>>>>> other\n", 1)})
	assert.Equal(t, "error: recipe.yaml:2: the bundle's provenance.yaml pins web 1.0.0 to different bytes: sha256:"+changed.Digest()+" and sha256:"+original.Digest(), firstLine(w.exits(2, force...).stderr))
}

func TestTheBuildThatIsNamedIsDeployed(t *testing.T) {
	t.Parallel()
	_, url := serveCharts(t, webChart(t, "v1.0.0+2", "two"), webChart(t, "v1.0.0+1", "one"))
	for version, want := range map[string]string{"v1.0.0+1": "one", "v1.0.0+2": "two", "v1.0.0": "two"} {
		w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, version)})
		w.bundle()
		assert.Equal(t, want, dig(parseAll(t, w.exits(0, "render", "bundle", "web").stdout)[0], "data", "text"), version)
	}
}

func TestTerraformGivesEachProjectDestinationANamespace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"class.yaml":  "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}",
		"recipe.yaml": "componentRefs: [{name: classes, manifestFiles: [class.yaml]}]",
		"site.yaml":   "repo: {url: " + repoURL + "}\nprojects: true\nclusters: [{name: one, recipe: recipe.yaml, destination: {name: one}}]",
	})
	w.exits(0, "bundle", "--site", "site.yaml", "-d", "argocd-terraform", "-o", "site")
	file, diagnostics := hclsyntax.ParseConfig([]byte(w.read("site")["clusters/one/main.tf"]), "main.tf", hcl.InitialPos)
	require.Empty(t, diagnostics)
	first := func(body *hclsyntax.Body, kind string, labels ...string) *hclsyntax.Body {
		i := slices.IndexFunc(body.Blocks, func(block *hclsyntax.Block) bool {
			return block.Type == kind && slices.Equal(block.Labels[:len(labels)], labels)
		})
		require.GreaterOrEqual(t, i, 0, kind)
		return body.Blocks[i].Body
	}
	destination := first(first(first(file.Body.(*hclsyntax.Body), "resource", "argocd_project"), "spec"), "destination")
	assert.Equal(t, []string{"name", "namespace"}, sortedKeys(destination.Attributes))
}
