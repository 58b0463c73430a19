package diff_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

// holding is a root with the children a, whose DaemonSet has the given selector and tag, b and c. Some of them are held.
func holding(selector, tag string, held ...string) treetest.Files {
	files := treetest.Files{"root.yaml": treetest.App{Name: "root", Path: "apps", Spec: pruning}.YAML()}
	for _, name := range []string{"a", "b", "c"} {
		app := treetest.App{Name: name, Path: name, Spec: pruning}
		if slices.Contains(held, name) {
			app.Spec, app.Metadata = "", "annotations: {"+application.HeldAnnotation+": 'true'}"
		}
		files["apps/"+name+".yaml"], files[name+"/all.yaml"] = app.YAML(), treetest.ConfigMap("of-"+name)
	}
	labels := "{app: " + selector + "}"
	files["a/all.yaml"] = treetest.Object("apps/v1", "DaemonSet", "loader",
		"spec: {selector: {matchLabels: "+labels+"}, template: {metadata: {labels: "+labels+"}, spec: {containers: [{name: a, image: 'loader:"+tag+"'}]}}}")
	return files
}

func summaryOf(t *testing.T, report *diff.Report, name string) diff.Application {
	t.Helper()
	i := slices.IndexFunc(report.Applications, func(a diff.Application) bool { return a.Application == name })
	require.GreaterOrEqual(t, i, 0, name)
	return report.Applications[i]
}

func TestAChangeToAHeldApplicationRestartsNothing(t *testing.T) {
	t.Parallel()
	report := compare(t, holding("x", "1", "a"), holding("x", "2", "a"))
	require.Len(t, report.Changes, 1)
	assert.True(t, report.Changes[0].Held)
	assert.Empty(t, summaryOf(t, report, "a").Restarts)
	assert.Contains(t, diff.Layout{}.Text(report), "it is held")
	assert.Contains(t, diff.Layout{}.Markdown(report, diff.Gate{}), "it is held")
}

func TestTheEndOfAHoldBringsAllThatWasPutOff(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := commit(t, dir, holding("x", "1", "c"))
	commit(t, dir, holding("x", "2", "a", "c"))
	commit(t, dir, holding("x", "2", "c"))
	began := commit(t, dir, holding("x", "3", "a", "c"))
	commit(t, dir, holding("z", "4", "a", "b", "c"))
	write(t, dir, holding("z", "4"))

	report := compareWithBase(t, dir, "HEAD")
	released := summaryOf(t, report, "a")
	assert.Equal(t, diff.Released, released.Hold)
	assert.Equal(t, began, released.HeldSince)
	assert.Equal(t, []diff.Version{{Name: "loader", From: "2", To: "4"}}, released.Images)
	assert.True(t, report.Has([]string{"immutable"}))
	assert.Equal(t, first, summaryOf(t, report, "c").HeldSince)
	assert.ElementsMatch(t, []string{"changed a", "changed b", "changed c", "changed loader", "added of-c"}, actions(report))

	shallow := filepath.Join(t.TempDir(), "shallow")
	runGit(t, dir, "clone -q --depth=2 file://"+dir+" "+shallow, "-C "+shallow+" remote remove origin")
	write(t, shallow, holding("z", "4"))
	for advice, report := range map[string]*diff.Report{
		"; fetch the history": compareWithBase(t, shallow, "HEAD"), " without --base": compare(t, holding("z", "4", "a"), holding("z", "4")),
	} {
		assert.Equal(t, diff.ReleasedUnknown, summaryOf(t, report, "a").Hold)
		assert.Contains(t, diff.Layout{}.Text(report), "all that was put off arrives too, and is unknown"+advice)
	}
}
