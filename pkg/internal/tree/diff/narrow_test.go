package diff_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// fleet is a root whose children deploy a chart with a claim. It is rendered only where that is needed.
func fleet(children string) treetest.Files {
	return treetest.Chart("db", treetest.Object("v1", "PersistentVolumeClaim", "data", "")).With(treetest.Files{
		"root.yaml": treetest.App{Name: "root", Path: "apps", Spec: pruning}.YAML(), "apps/all.yaml": children + treetest.ConfigMap("beside"),
	})
}

// generating is a fleet with an ApplicationSet that gives each cluster the Application db-CLUSTER.
func generating(set string, clusters ...string) treetest.Files {
	return fleet(treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", set+", namespace: argocd", fmt.Sprintf(
		"spec: {generators: [{list: {elements: [{name: %s}]}}], template: {metadata: {name: 'db-{{name}}'}, "+
			"spec: {source: {repoURL: %q, path: db}, destination: {name: '{{name}}', namespace: db}}}}", strings.Join(clusters, "}, {name: "), treetest.Repo)))
}

func hazardsOn(t *testing.T, cluster string, old, current treetest.Files) (lines []string) {
	t.Helper()
	changes, err := treetest.Walker(t, walk.Options{OnlyCluster: cluster}).WalkChanges(t.Context(), old.Open(t), current.Open(t))
	require.NoError(t, err)
	report, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
	require.NoError(t, err)
	for _, h := range report.Hazards {
		lines = append(lines, fmt.Sprintf("%s: %s on %s: %s", h.Name, h.Application, h.Cluster, h.Message))
	}
	return lines
}

func TestEachHazardShowsOnTheClustersThatItNames(t *testing.T) {
	t.Parallel()
	child := func(name, cluster, metadata string) string {
		return treetest.App{Name: name, Path: "db", Metadata: metadata, Spec: pruning, Destination: "namespace: " + name[:1] + ", name: " + cluster}.YAML()
	}
	beside := func(children string) treetest.Files { return fleet(children + child("bystander", "idle", "")) }
	abroad := func(spec string) treetest.Files {
		return beside("").With(treetest.Files{"far.yaml": treetest.App{Name: "far", Path: "db", Spec: spec, Destination: "name: east"}.YAML()})
	}
	idle := treetest.Files{"apps/idle.yaml": child("bystander", "idle", "")}
	for name, c := range map[string]struct {
		old, current treetest.Files
		// want has the start of each hazard of the whole run, with the clusters that must show it.
		want map[string][]string
	}{
		"moved": {beside(child("x", "east", "")), beside(child("x", "west", "")), map[string][]string{"recreate: x on west": {"east", "west"}}},
		"swapped": {
			beside(child("x", "east", "") + child("z", "west", "")), beside(child("x", "west", "") + child("z", "east", "")),
			map[string][]string{"recreate: x on west": {"east", "west"}, "recreate: z on east": {"east", "west"}},
		},
		"moved home": {beside(child("x", "east", "")), beside(child("x", "in-cluster", "")), map[string][]string{"recreate: x on in-cluster": {"east", "in-cluster"}}},
		"deleted":    {beside(child("x", "east", cascade)), beside(""), map[string][]string{"data: x on east": {"east"}}},
		"renamed": {
			beside(child("x1", "east", cascade)), beside(child("x2", "east", cascade)),
			map[string][]string{"recreate: x2 on east": {"east"}, "data: x1 on east": {"east"}},
		},
		"root abroad": {abroad(""), abroad(pruning), map[string][]string{"manual: far on in-cluster": {"east", "in-cluster"}}},
		"set renamed": {
			generating("old", "east", "west").With(idle), generating("new", "east", "west").With(idle),
			map[string][]string{"recreate: root on in-cluster": {"east", "west", "in-cluster"}, "data: db-east on east": {"east"}},
		},
	} {
		whole := hazardsOn(t, "", c.old, c.current)
		for _, start := range slices.Sorted(maps.Keys(c.want)) {
			i := slices.IndexFunc(whole, func(line string) bool { return strings.HasPrefix(line, start+": ") })
			require.GreaterOrEqual(t, i, 0, "%s: no %s in %q", name, start, whole)
			for _, cluster := range c.want[start] {
				assert.Contains(t, hazardsOn(t, cluster, c.old, c.current), whole[i], "%s, on %s", name, cluster)
			}
		}
		for _, line := range whole {
			_, cluster, _ := strings.Cut(strings.Split(line, ": ")[1], " on ")
			assert.Contains(t, hazardsOn(t, cluster, c.old, c.current), line, name)
		}
		assert.Empty(t, hazardsOn(t, "idle", c.old, c.current), name)
	}
}
