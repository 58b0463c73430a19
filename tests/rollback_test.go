package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestARollbackGetsTheBytesThatRan(t *testing.T) {
	t.Parallel()
	original := webChart(t, "1.0.0", "original")
	repository, url := serveCharts(t, original, webChart(t, "2.0.0", "next"))
	upstream := t.TempDir()
	publish := func(tag, text string) {
		fixture.Commit(t, upstream, fixture.Files{"kustomization.yaml": "resources: [cm.yaml]", "cm.yaml": configMap("a", "text: "+text)})
		fixture.Git(t, upstream, "tag", "--force", tag)
	}
	w := newWorkspace(t, nil)
	fixture.Git(t, w.dir, "init", "--quiet")
	use := func(code int, version string, more ...string) outcome {
		t.Helper()
		w.write(fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: web, source: '" + url + "', version: " + version + "},\n" +
			"  {name: a, type: Kustomize, source: 'https://git.example.com/a.git', tag: v" + version + "}]"})
		return w.exits(code, bundleArgs(append(more, "--vendor-charts", "--chart-mirror=https://git.example.com/a.git=file://"+upstream)...)...)
	}
	publish("v1.0.0", "original")
	publish("v2.0.0", "next")
	use(0, "1.0.0")
	fixture.Commit(t, w.dir, nil)
	first := w.read("bundle")
	use(0, "2.0.0")
	fixture.Commit(t, w.dir, nil)
	second := w.read("bundle")
	repository.Add(webChart(t, "1.0.0", "replaced"))
	publish("v1.0.0", "replaced")

	warm := w.env
	w.env = isolated(t.TempDir())
	refused := use(2, "1.0.0")
	assert.Len(t, said("error", refused), 2)
	assert.Contains(t, refused.stderr, "web 1.0.0 has other bytes than when the bundle last had it\n  pinned: sha256:"+original.Digest())
	assert.Equal(t, second, w.read("bundle"))

	trace := filepath.Join(t.TempDir(), "trace")
	w.env = slices.Concat(warm, []string{"GIT_TRACE=" + trace})
	readsHistory := func(version string) bool {
		require.NoError(t, os.WriteFile(trace, nil, 0o600))
		use(0, version)
		return strings.Contains(readFile(t, trace), "rev-list --date-order")
	}
	assert.False(t, readsHistory("2.0.0"), "no version changes")
	assert.True(t, readsHistory("1.0.0"))
	assert.Equal(t, first, w.read("bundle"))

	use(0, "2.0.0")
	use(0, "1.0.0", "--update-pins")
	assert.Contains(t, w.read("bundle")["001-web/templates/cm.yaml"], "replaced")
}

func TestARollbackOfAnArtifactGetsTheBytesOfAnEarlierTag(t *testing.T) {
	t.Parallel()
	repository, url := serveCharts(t, webChart(t, "1.0.0", "original"), webChart(t, "2.0.0", "next"))
	w := newWorkspace(t, nil)
	push := func(code int, version, tag string) string {
		t.Helper()
		w.write(fixture.Files{"recipe.yaml": chartRecipe(url, version)})
		return w.exits(code, "bundle", "-r", "recipe.yaml", "--vendor-charts", "--repo=oci://registry.example.com/stack", "--revision=live", "-o", "oci-layout:disk:"+tag).stdout
	}
	first := push(0, "1.0.0", "v1")
	push(0, "2.0.0", "v2")
	repository.Add(webChart(t, "1.0.0", "replaced"))
	warm := w.env
	w.env = isolated(t.TempDir())
	push(2, "1.0.0", "v3")
	w.env = warm
	assert.Equal(t, first, push(0, "1.0.0", "v3"))
}
