package diff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestAHazardOfSeveralObjectsIsAcceptedOnceEachIs(t *testing.T) {
	t.Parallel()
	both := func(apiVersion, kind, metadata string) string {
		return treetest.Object(apiVersion, kind, "one, "+metadata, "") + treetest.Object(apiVersion, kind, "two, "+metadata, "")
	}
	claims, hooks := both("v1", "PersistentVolumeClaim", ""), both("batch/v1", "Job", "annotations: {argocd.argoproj.io/hook: PostDelete}")
	app := treetest.App{Name: "a", Spec: pruning}
	for name, c := range map[string]struct {
		hazard, application, kind string
		old, current              treetest.Files
	}{
		"pruned":    {"data", "a", "PersistentVolumeClaim shop/", state(app, claims), state(app, "")},
		"deleted":   {"hook", "a", "Job shop/", state(app, hooks), state(treetest.App{}, "")},
		"moved":     {"recreate", "a", "ConfigMap shop/", state(app, both("v1", "ConfigMap", "")), state(treetest.App{Name: "a", Destination: "name: in-cluster, namespace: other"}, both("v1", "ConfigMap", ""))},
		"generated": {"recreate", "root", "Application argocd/db-", generating("old", "one", "two"), generating("new", "one", "two")},
	} {
		accepting := func(objects ...string) *diff.Report {
			var entries []accept.Entry
			for _, object := range objects {
				entries = append(entries, accept.Entry{Hazard: c.hazard, Application: c.application, Object: c.kind + object, Reason: "of " + object})
			}
			report := compare(t, c.old, c.current)
			report.Accept(accept.Of(entries...))
			require.NotEmpty(t, report.Hazards, name)
			return report
		}
		partly := accepting("one", "stays")
		assert.True(t, partly.Has([]string{c.hazard}), name)
		assert.Contains(t, diff.Layout{}.Annotations(partly), "Not accepted: "+c.kind+"two%0A", name)
		wholly := accepting("one", "two", "stays")
		assert.False(t, wholly.Has([]string{c.hazard}), name)
		assert.Regexp(t, "^of one; .*of two$", wholly.Hazards[0].Reason, name)
		assert.NotContains(t, diff.Layout{}.Annotations(accepting()), "Not accepted", name)
	}
}
