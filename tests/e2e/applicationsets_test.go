//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// The controller's own Applications, taken as roots, must give all that aicr makes of the ApplicationSets.
// Each template hands its parameters to a chart that prints them.
func TestApplicationSetsExpandAsInTheController(t *testing.T) {
	t.Parallel()
	if !lab.ArgoCDIsAtLeast("3.0") {
		t.Skip("aicr expands as Argo CD 3 does; 2.12 has no flatList, and ignores the selectors of nested generators")
	}
	repo := lab.ServeGit(t, nil)
	files := testdata(t, "applicationsets", "${REPO}", repo.URL)
	repo.Commit(t, files)
	cluster := lab.StartApplicationSets(t, files["root.yaml"]+"---\n"+files["refused.yaml"])
	refused := lab.ParseObjects(t, files["refused.yaml"])
	lab.Await(t, "every ApplicationSet has generated or failed", func() error {
		states := cluster.Kubectl(t, "-n", "argocd", "get", "applicationsets", "-o",
			`jsonpath={range .items[*]}{.metadata.name} {.status.conditions[?(@.type=="ResourcesUpToDate")]['status','message']}{"\n"}{end}`)
		if strings.Count(states, " True ") < strings.Count(files["root.yaml"], "kind: ApplicationSet") || strings.Count(states, " False ") < len(refused) {
			return fmt.Errorf("the ApplicationSets say:\n%s", states)
		}
		return nil
	})
	generated := cluster.ObjectsIn(t, "argocd").OfKind("Application").Without(
		[]string{"status"}, []string{"metadata", "ownerReferences"}, []string{"metadata", "uid"}, []string{"metadata", "generation"},
		[]string{"metadata", "resourceVersion"}, []string{"metadata", "creationTimestamp"}, []string{"metadata", "managedFields"},
	)
	require.Len(t, generated, 26, "%v", generated.Keys())
	var roots strings.Builder
	for _, key := range generated.Keys() {
		roots.WriteString("---\n" + toYAML(t, generated[key]))
	}
	theirs, shell := t.TempDir(), lab.NewShell(t)
	merged(files, fixture.Files{"root.yaml": roots.String()}).Write(t, theirs)

	type row struct{ Name, Cluster, Namespace, SyncPolicy, Sources json.RawMessage }
	rows := func(dir string) []row {
		var tree struct{ Applications []row }
		require.NoError(t, json.Unmarshal([]byte(shell.Run(t, "aicr", "inspect", dir, "--root=root.yaml", "--offline", "--format=json")), &tree))
		return tree.Applications
	}
	render := func(dir string) lab.Objects {
		return lab.ParseObjects(t, shell.Run(t, "aicr", "render", dir, "--root=root.yaml", "--offline"))
	}
	assert.ElementsMatch(t, rows(theirs), rows(repo.Dir))
	assertSameObjects(t, render(theirs), render(repo.Dir), "aicr render")
	// This compares the Applications themselves, with their labels, annotations and finalizers.
	compared := shell.Try(t, "aicr", "diff", theirs, repo.Dir, "--root=root.yaml", "--offline")
	assert.Zero(t, compared.ExitCode, "%+v", compared)

	failures := shell.Try(t, "aicr", "render", repo.Dir, "--root=refused.yaml", "--offline").Stderr
	for _, set := range refused {
		assert.Contains(t, failures, " "+set.GetName()+": fails to render: the ApplicationSet")
	}
}
