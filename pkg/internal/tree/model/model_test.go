package model_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestWavesOrderUnitsWhereTheirLinesPart(t *testing.T) {
	t.Parallel()
	tree := treetest.Files{
		"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML() + treetest.App{Name: "apart", Path: "m", Metadata: treetest.Wave(5)}.YAML(),
		"apps/all.yaml": treetest.App{Name: "first", Path: "inner", Metadata: treetest.Wave(1)}.YAML() + treetest.App{Name: "twin", Path: "m", Metadata: treetest.Wave(1)}.YAML() +
			treetest.App{Name: "second", Path: "m", Metadata: treetest.Wave(2)}.YAML() + treetest.App{Name: "x", Path: "m"}.YAML() + treetest.App{Name: "y", Path: "m"}.YAML(),
		"inner/a.yaml": treetest.App{Name: "inner", Path: "m", Metadata: treetest.Wave(9)}.YAML(), "m/a.yaml": treetest.ConfigMap("a"),
	}.Walk(t)
	for pair, want := range map[string]string{
		"second first": "after", "first second": "", "second inner": "after", "twin inner": "with", "inner first": "", "x y": "", "apart root": "",
	} {
		a, b, _ := strings.Cut(pair, " ")
		one, other := treetest.Unit(t, tree, a), treetest.Unit(t, tree, b)
		assert.Equal(t, want == "after", tree.ComesAfter(one, other), pair)
		assert.Equal(t, want == "with", tree.ComesWith(one, other), pair)
	}
}

func TestEachClusterHasItsOwnIndex(t *testing.T) {
	t.Parallel()
	tree := treetest.Files{
		"root.yaml": treetest.App{Name: "crd", Path: "crd"}.YAML() + treetest.App{Name: "here", Path: "m", Spec: "syncPolicy: {syncOptions: [ServerSideApply=true]}"}.YAML() +
			treetest.App{Name: "there", Path: "m", Destination: "name: other, namespace: far"}.YAML(),
		"crd/a.yaml": treetest.CRD("Widget", "Cluster", "size: {type: integer}"), "m/a.yaml": treetest.Object("example.com/v1", "Widget", "w, "+treetest.Wave(3), "spec: {size: 1}"),
	}.Walk(t)
	here, there := treetest.Unit(t, tree, "here"), treetest.Unit(t, tree, "there")
	widget := here.Objects[0]
	assert.Equal(t, "Widget w", here.Identify(widget).String())
	assert.Equal(t, "Widget far/w", there.Identify(there.Objects[0]).String())
	assert.Equal(t, []model.Use{{Unit: here}}, here.Index.Find(here.Identify(widget)))
	assert.Equal(t, []model.Use{{Unit: there}}, there.Index.OfKind("example.com", "Widget"))
	assert.Len(t, here.Index.Defining("example.com", "Widget"), 1)
	assert.Empty(t, there.Index.Defining("example.com", "Widget"))

	assert.Equal(t, apply.Treatment{Method: update.ServerSide, Wave: 3, Phases: apply.Sync}, widget.Treatment)
	assert.Equal(t, update.ClientSide, there.Objects[0].Method)

	var visits, uses atomic.Int64
	tree.EachObject(func(whole manifest.Object, all []model.Use) {
		assert.NotEmpty(t, whole.Fields().Map("spec"))
		visits.Add(1)
		uses.Add(int64(len(all)))
	})
	assert.Equal(t, [2]int64{2, 3}, [2]int64{visits.Load(), uses.Load()})
}

func TestManyRemarksOfOneReasonAreOneLine(t *testing.T) {
	t.Parallel()
	lines := []string{"x: fails to render: no", "y: not checked: what a plugin renders"}
	for _, name := range []string{"a", "b", "c"} {
		lines = append(lines, name+": not checked: the chart "+name+" is not in the cache (--offline)")
	}
	assert.Equal(t, lines, model.ByReason(lines))
	assert.Equal(t, []string{lines[0], lines[1], "a, b, c and 1 more: not checked: what is not in the cache (--offline)"},
		model.ByReason(append(lines, "d: not checked: the base d is not in the cache (--offline)")))
}
