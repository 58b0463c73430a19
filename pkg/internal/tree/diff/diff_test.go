package diff_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

const pruning, cascade = "syncPolicy: {automated: {prune: true}}", "finalizers: [resources-finalizer.argocd.argoproj.io]"

// state is a root that prunes, with one child that has objects and a ConfigMap that stays.
func state(child treetest.App, objects string) treetest.Files {
	children := treetest.ConfigMap("beside")
	if child.Path = "m"; child.Name != "" {
		children += child.YAML()
	}
	return treetest.Files{"root.yaml": treetest.App{Name: "root", Path: "apps", Spec: pruning}.YAML(), "apps/all.yaml": children, "m/all.yaml": objects + treetest.ConfigMap("stays")}
}

func compare(t *testing.T, old, current treetest.Files) *diff.Report {
	t.Helper()
	changes := treetest.Changes(t, old, current)
	report, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
	require.NoError(t, err)
	require.Empty(t, report.NotCompared)
	return report
}

func TestWhatBecomesOfAnObjectThatLeaves(t *testing.T) {
	t.Parallel()
	prunes, cascades := treetest.App{Name: "a", Spec: pruning}, treetest.App{Name: "a", Metadata: cascade}
	protected := treetest.App{Name: "a", Metadata: cascade + ", annotations: {argocd.argoproj.io/sync-options: Prune=false}"}
	spares := treetest.App{Name: "a", Spec: "syncPolicy: {automated: {prune: true}, syncOptions: [Prune=false]}"}
	for name, c := range map[string]struct {
		old, current treetest.App
		option       string
		want         diff.Action
	}{
		"pruned":                    {prunes, prunes, "", diff.Removed},
		"manual":                    {prunes, treetest.App{Name: "a"}, "", diff.Prunable},
		"spared by its Application": {spares, spares, "", diff.Left},
		"its own option wins":       {spares, spares, "Prune=true", diff.Removed},
		"another cluster":           {prunes, treetest.App{Name: "a", Spec: pruning, Destination: "name: other"}, "", diff.Left},
		"without cascade":           {prunes, treetest.App{}, "", diff.Left},
		"with cascade":              {cascades, treetest.App{}, "Prune=false", diff.Removed},
		"to be confirmed":           {cascades, treetest.App{}, "Delete=confirm", diff.Prunable},
		"its Application stays":     {protected, treetest.App{}, "", diff.Left},
	} {
		namespace := treetest.Object("v1", "Namespace", "n1, annotations: {argocd.argoproj.io/sync-options: '"+c.option+"'}", "")
		report := compare(t, state(c.old, namespace), state(c.current, ""))
		i := slices.IndexFunc(report.Changes, func(change diff.Change) bool { return change.Object.Kind == "Namespace" })
		require.GreaterOrEqual(t, i, 0, name)
		assert.Equal(t, c.want, report.Changes[i].Action, name)
		assert.Equal(t, c.want != diff.Left, report.Has([]string{"namespace"}), name)
	}
}

func TestHazardsOfAChangedObject(t *testing.T) {
	t.Parallel()
	service := func(metadata, address string) string {
		return treetest.Object("v1", "Service", "a, "+metadata, "spec: {clusterIP: "+address+", ports: [{port: 80}]}")
	}
	const forced = "annotations: {argocd.argoproj.io/sync-options: Force=true}"
	ignoring := func(expression string) string {
		return "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, ignoreDifferences: [{kind: Service, jqPathExpressions: ['" + expression + "']}]"
	}
	widget := treetest.Object("example.com/v1", "A", "a", "spec: {z: 1, b: 2, unknown: {x: 1}, empty: null}")
	for _, c := range []struct{ spec, old, current, want string }{
		{"", service("", "10.0.0.1"), service("", "10.0.0.2"), "immutable: the API server will refuse the update: spec.clusterIP"},
		{"", service(forced, "10.0.0.1"), service(forced, "10.0.0.2"), "recreate: it has the sync option Force=true"},
		{"", service(forced, "10.0.0.1"), service("", "10.0.0.2"), "recreate: it has the sync option Force=true in the cluster"},
		{ignoring(".spec.clusterIP"), service("", "10.0.0.1"), service("", "10.0.0.2"), ""},
		{ignoring(`.spec | select(.type == "NodePort") | .clusterIP`), service("", "10.0.0.1"), service("", "10.0.0.2"), "immutable"},
		{"", treetest.CRD("A", "Cluster", ""), "", "crd: the CRD leaves Git"},
		{"", treetest.CRD("A", "Cluster", "z: {type: integer}, b: {type: integer}, empty: {type: string}") + widget,
			treetest.CRD("A", "Cluster", "b: {type: integer}, unknown: {type: object}") + widget, "crd: the CRD drops spec.z, which A a sets"},
	} {
		child := treetest.App{Name: "a", Spec: c.spec}
		hazards := compare(t, state(child, c.old), state(child, c.current)).Hazards
		if c.want == "" {
			assert.Empty(t, hazards)
		} else if assert.Len(t, hazards, 1, c.want) {
			assert.Contains(t, hazards[0].Name+": "+hazards[0].Message, c.want)
		}
	}
}

func TestRenamingAnApplicationWithCascadeRecreatesItsObjects(t *testing.T) {
	t.Parallel()
	for metadata, want := range map[string]bool{cascade: true, "": false} {
		report := compare(t, state(treetest.App{Name: "a", Metadata: metadata}, ""), state(treetest.App{Name: "b", Metadata: metadata}, ""))
		assert.Equal(t, want, report.Has([]string{"recreate"}), metadata)
	}
}

func TestARootThatManagesItselfPrunesItsOldSelf(t *testing.T) {
	t.Parallel()
	named := func(name string) treetest.Files {
		return treetest.Files{"apps/root.yaml": treetest.App{Name: name, Path: "apps", Metadata: "namespace: argocd", Spec: pruning}.YAML(), "apps/map.yaml": treetest.ConfigMap("a")}
	}
	changes := compare(t, named("first"), named("second")).Changes
	assert.True(t, slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Object.Name == "first" && c.Action == diff.Removed }), "%+v", changes)
}

func TestAReportHoldsNoSecret(t *testing.T) {
	t.Parallel()
	secret := func(text string) treetest.Files {
		return state(treetest.App{Name: "a"}, treetest.Object("v1", "Secret", "a", "stringData: {key: "+text+"}"))
	}
	text := diff.Layout{Full: true}.Text(compare(t, secret("hunter2"), secret("hunter3")))
	assert.Contains(t, text, "key: (hidden, changed)")
	assert.NotContains(t, text, "hunter")
}
