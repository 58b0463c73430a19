package status

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestAnApplicationWaitsForTheFirstThatBlocksAnEarlierWave(t *testing.T) {
	t.Parallel()
	apps := map[string]treetest.App{
		"root":  {Name: "root", Path: "apps", Destination: "name: in-cluster, namespace: argocd"},
		"first": {Name: "first", Path: "m"}, "second": {Name: "second", Path: "m", Metadata: treetest.Wave(1)},
	}
	tree := treetest.Files{"root.yaml": apps["root"].YAML(), "apps/all.yaml": apps["first"].YAML() + apps["second"].YAML(), "m/a.yaml": treetest.ConfigMap("a")}.Walk(t)
	bundle := &Bundle{clusters: map[string]string{}}
	for _, unit := range tree.Units {
		bundle.add(tree, unit)
	}
	for _, c := range []struct {
		health        map[string]string
		want, culprit string
	}{
		{nil, "missing; missing, waits for root; missing, waits for root", "root"},
		{map[string]string{"root": healthy, "first": "Progressing"}, "waits for first; progressing; missing, waits for first", "first"},
		{map[string]string{"root": degraded, "first": healthy, "second": degraded}, "waits for second; done; failing", "second"},
		{map[string]string{"root": healthy, "first": healthy, "second": healthy}, "done; done; done", ""},
	} {
		live := liveApps{}
		for name, health := range c.health {
			app := &liveApp{}
			require.NoError(t, treetest.Outlines(t, apps[name].YAML())[0].Decode(app))
			app.Status.Sync.Status, app.Status.Health.Status = synced, health
			live[appKey{"argocd", name}] = app
		}
		roots, report := match(bundle, live), Report{Done: true}
		report.add(roots, 0)
		var standings, culprits []string
		for _, app := range report.Applications {
			standings = append(standings, app.standing())
		}
		for _, culprit := range roots[0].culprits() {
			culprits = append(culprits, culprit.name)
		}
		assert.Equal(t, c.want, strings.Join(standings, "; "))
		assert.Equal(t, c.culprit, strings.Join(culprits, " "))
		assert.Equal(t, c.culprit == "", report.Done)
	}
}
