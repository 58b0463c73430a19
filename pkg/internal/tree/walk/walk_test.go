package walk_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// chain is a chart that has each of its CRDs only once the one before is served.
func chain(length int) treetest.Files {
	template := ""
	for i := range length {
		crd := treetest.CRD(fmt.Sprint("Kind", i), "Cluster", "")
		if i > 0 {
			crd = fmt.Sprintf("{{ if .Capabilities.APIVersions.Has \"example.com/v1/Kind%d\" }}\n%s{{ end }}\n", i-1, crd)
		}
		template += crd
	}
	return treetest.Chart("c", template).With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "c"}.YAML()})
}

func TestTheWalkRepeatsUntilItHasSettledOrSaysThatItHasNot(t *testing.T) {
	t.Parallel()
	settled := chain(3).WalkWith(t, walk.Options{}).Units[0]
	assert.Len(t, settled.Objects, 3)
	assert.Empty(t, settled.Remarks())

	endless := chain(25).WalkWith(t, walk.Options{})
	require.ErrorContains(t, model.Incomplete(endless.Units), "a: not checked: what it deploys in the end")
	assert.True(t, endless.Units[0].HasGaps)
}

func TestAChartSeesOnlyTheCRDsOfItsOwnCluster(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("c", "{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}\n"+treetest.ConfigMap("seen")+"{{ end }}").With(treetest.Files{
		"root.yaml":  treetest.App{Name: "crd", Path: "crd"}.YAML() + treetest.App{Name: "here", Path: "c"}.YAML() + treetest.App{Name: "there", Path: "c", Destination: "name: other"}.YAML(),
		"crd/a.yaml": treetest.CRD("A", "Cluster", ""),
	})
	assert.Equal(t, []string{"crd: as.example.com", "here: seen", "there:"}, treetest.Deployed(files.Walk(t)))
	assert.Equal(t, []string{"crd: as.example.com", "here: seen", "there:"}, treetest.Deployed(files.WalkWith(t, walk.Options{Only: []string{"here"}})))
	assert.Equal(t, []string{"crd: as.example.com", "here:", "there:"}, treetest.Deployed(files.WalkWith(t, walk.Options{PlainOnly: true})))
}

func TestAClusterIsOneHoweverItIsNamed(t *testing.T) {
	t.Parallel()
	tree := treetest.Files{
		"root.yaml": treetest.App{Name: "a", Path: "m", Destination: "name: edge"}.YAML() + treetest.App{Name: "b", Path: "m", Destination: "server: 'https://edge.example.com/'"}.YAML(),
		"m/a.yaml":  treetest.Object("v1", "Secret", "edge, labels: {argocd.argoproj.io/secret-type: cluster}", "stringData: {name: edge, server: 'https://edge.example.com'}"),
	}.Walk(t)
	assert.Equal(t, "edge", tree.Units[1].Cluster)
	assert.Same(t, tree.Units[0].Index, tree.Units[1].Index)
}

func TestAChartThatFansOutIntoItselfMeetsALimit(t *testing.T) {
	t.Parallel()
	tree := treetest.Chart("c", treetest.App{Name: "'{{ .Release.Name }}x'", Path: "c"}.YAML()).With(treetest.Files{"app-of-apps.yaml": treetest.App{Name: "a", Path: "."}.YAML(), "b.yaml": treetest.App{Name: "b", Path: "c"}.YAML()}).Walk(t)
	require.Len(t, tree.Units, 1)
	assert.Contains(t, treetest.Deployed(tree)[0], "past the limit of 5 nested Applications")
}

func TestOnlyTheClustersThatDifferAreRendered(t *testing.T) {
	t.Parallel()
	state := func(name string) treetest.Files {
		return treetest.Chart("c", treetest.ConfigMap("'{{ .Values.name }}'")).With(treetest.Files{
			"root.yaml": treetest.App{Name: "a", Path: "c", Source: "helm: {valueFiles: [/a.yaml]}"}.YAML() + treetest.App{Name: "b", Path: "c", Destination: "name: other"}.YAML(),
			"a.yaml":    "name: " + name,
		})
	}
	changes := treetest.Changes(t, state("old"), state("new"))
	assert.Equal(t, []string{"a: old", "b:"}, treetest.Deployed(changes.Before))
	assert.Equal(t, []string{"a: new", "b:"}, treetest.Deployed(changes.After))
	assert.Equal(t, "new", changes.Skewed(t.Context(), changes.Before.Units[0]).Objects[0].Name)
}
