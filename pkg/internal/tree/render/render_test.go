package render_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

func TestABuildIsReusedOnlyWhereItWouldReadTheSame(t *testing.T) {
	t.Parallel()
	renderer, count := render.New(render.Options{}), 0
	build := func(files treetest.Files) (render.Result, error) {
		count++
		return renderer.Render(t.Context(), render.Kustomization(render.Repository{FS: files.FS(), ID: strconv.Itoa(count)}, nil, "k"))
	}
	files := treetest.Files{"k/kustomization.yaml": "resources: [a.yaml]", "k/a.yaml": treetest.ConfigMap("a")}
	first, err := build(files)
	require.NoError(t, err)
	assert.Equal(t, []string{"k/a.yaml", "k/kustomization.yaml"}, first.Read)
	assert.Contains(t, first.Inputs["k/a.yaml"], filetree.Sum([]byte(files["k/a.yaml"])))

	same, err := build(files.With(treetest.Files{"k/unused.yaml": "", "other": ""}))
	require.NoError(t, err)
	assert.Same(t, first.Objects[0].Outline, same.Objects[0].Outline)

	edited, err := build(files.With(treetest.Files{"k/a.yaml": treetest.ConfigMap("b")}))
	require.NoError(t, err)
	assert.Equal(t, "b", edited.Objects[0].Name)

	_, err = build(files.With(treetest.Files{"k/kustomization.yml": "resources: []"}))
	require.ErrorContains(t, err, "multiple kustomization files", "a file that was looked for in vain counts too")
	_, err = build(files.With(treetest.Files{"k/a.yaml": "\x00GITCRYPT\x00"}))
	require.ErrorIs(t, err, git.WithheldError("k/a.yaml, which git-crypt has locked"))
}

func TestJsonnetIsEvaluatedAgainWhenAnImportDiffers(t *testing.T) {
	t.Parallel()
	renderer := render.New(render.Options{})
	for _, name := range []string{"a", "b"} {
		files := treetest.Files{"main.jsonnet": "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: importstr 'name'}}", "name": name}
		result, err := renderer.Render(t.Context(), render.Program(render.Repository{FS: files.FS(), ID: name}, jsonnet.Program{File: "main.jsonnet"}, "main.jsonnet"))
		require.NoError(t, err)
		assert.Equal(t, name, result.Objects[0].Name)
	}
}

func TestAChartComesInHelmsOrderWithWhatDiffersMarked(t *testing.T) {
	t.Parallel()
	files := filetree.Tree{}
	for name, text := range treetest.Chart("c", treetest.Object("v1", "Service", "stable", "")+treetest.Object("v1", "Secret", "random", "stringData: {a: x{{ randAlpha 20 }} }")+
		treetest.ConfigMap("dropped, annotations: {helm.sh/hook: nonsense}")) {
		files.Add(strings.TrimPrefix(name, "c/"), []byte(text))
	}
	renderer := render.New(render.Options{Twice: true})
	result, err := renderer.Render(t.Context(), renderer.Chart(t.Context(), files, files.Digest(), render.Values{}, render.Release{Name: "a"}))
	require.NoError(t, err)
	require.Len(t, result.Objects, 2)
	assert.Equal(t, "random", result.Objects[0].Again.Name)
	assert.Nil(t, result.Objects[1].Again)
	assert.Equal(t, "chart/templates/all.yaml", result.Objects[1].File)
}

func TestAFileIsSkippedOrRefusedAsByArgoCD(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		treetest.ConfigMap("a"): "1 false false", "some: values": "0 false false", "# +argocd:skip-file-rendering\n" + treetest.ConfigMap("a"): "0 false false",
		"apiVersion: v1\nknd: Pod\nmetadata: {name: a}": "0 true false", "kind: Pod": "0 false true",
	} {
		result, err := render.New(render.Options{}).Render(t.Context(), render.File("a.yaml", []byte(text), true))
		assert.Equal(t, want, fmt.Sprint(len(result.Objects), result.IsSkipped, err != nil), text)
	}
}

func TestALaterRunRecallsARenderUnderTheSameLimit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// Each run claims the same digest for other files, so only a recalled render has an earlier name.
	run := func(name string, limit time.Duration) string {
		ctx, renderer, files := worker.WithTimeout(t.Context(), limit, nil), render.New(render.Options{Store: stash.Open(dir)}), filetree.Tree{}
		files.Add("Chart.yaml", []byte("{apiVersion: v2, name: c, version: 1.0.0}"))
		files.Add("templates/a.yaml", []byte(treetest.ConfigMap(name)))
		result, err := renderer.Render(ctx, renderer.Chart(ctx, files, "digest", render.Values{}, render.Release{Name: "a"}))
		require.NoError(t, err)
		return result.Objects[0].Name
	}
	assert.Equal(t, []string{"first", "first", "third"}, []string{run("first", time.Hour), run("second", time.Hour), run("third", time.Minute)})
}
