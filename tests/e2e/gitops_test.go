//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// gitOps is a team's repository with a bundle in it, and the Argo CD that follows it.
type gitOps struct {
	argo  *lab.ArgoCD
	repo  lab.GitRepository
	shell lab.Shell
	// root names the root Application, and folder is the bundle's in the repository.
	root, folder string
}

func newGitOps(t *testing.T, argo *lab.ArgoCD, root string) *gitOps {
	t.Helper()
	return &gitOps{argo: argo, repo: lab.ServeGit(t, nil), shell: lab.NewShell(t), root: root, folder: "gitops"}
}

// startPatchedArgoCD returns an Argo CD with the health check that bundles ship.
func startPatchedArgoCD(t *testing.T, controllerFlags ...string) *lab.ArgoCD {
	t.Helper()
	shell := lab.NewShell(t)
	recipe := writeRecipe(t, fixture.Files{"any.yaml": configMap("any", "any")}, component{Name: "any", Namespace: "any", Manifests: []string{"any.yaml"}})
	shell.Run(t, "aicr", "bundle", "--deployer=argocd", "--recipe="+recipe)
	argo := lab.StartArgoCD(t, controllerFlags...)
	argo.Configure(t, filepath.Join(shell.Dir, "argocd-cm-patch.yaml"))
	return argo
}

func (g *gitOps) dir() string { return filepath.Join(g.repo.Dir, g.folder) }

// commit bundles a recipe into the repository.
func (g *gitOps) commit(t *testing.T, recipe string, flags ...string) {
	t.Helper()
	g.shell.Run(t, "aicr", append([]string{
		"bundle", "--deployer=argocd", "--recipe=" + recipe, "--output=" + g.dir(),
		"--repo=" + g.repo.URL, "--repo-path=" + g.folder, "--app-name=" + g.root,
	}, flags...)...)
	g.push(t, nil)
}

// push commits the work tree with further files, and tells Argo CD.
func (g *gitOps) push(t *testing.T, files fixture.Files) {
	t.Helper()
	g.repo.Commit(t, files)
	g.argo.Refresh(t, g.root)
}

func (g *gitOps) applyRoot(t *testing.T) {
	t.Helper()
	g.argo.Kubectl(t, "apply", "-f", filepath.Join(g.dir(), "app-of-apps.yaml"))
}

// awaitSettled waits until the root and all below it, but for the exceptions,
// are Synced and Healthy at the last commit. It returns them, parents first.
func (g *gitOps) awaitSettled(t *testing.T, exceptions ...string) []lab.Application {
	t.Helper()
	head := g.repo.Head(t)
	var settled []lab.Application
	for queue := []string{g.root}; len(queue) > 0; queue = queue[1:] {
		if !slices.Contains(exceptions, queue[0]) {
			app := g.argo.AwaitApplication(t, queue[0], "has settled at "+head, func(app lab.Application) bool { return app.IsSettled(head) })
			settled, queue = append(settled, app), append(queue, app.Children()...)
		}
	}
	return settled
}

// inCreationOrder returns the root's children. Waves are seconds apart, so timestamps tell their order.
func (g *gitOps) inCreationOrder(t *testing.T) []string {
	t.Helper()
	created := func(name string) time.Time {
		app, exists := g.argo.Application(t, name)
		require.True(t, exists, name)
		return app.Metadata.CreationTimestamp
	}
	root, _ := g.argo.Application(t, g.root)
	return slices.SortedFunc(slices.Values(root.Children()), func(a, b string) int { return created(a).Compare(created(b)) })
}

// letArgoCDAct gives Argo CD every chance to act, for a test of what it must not do. It
// counts refreshes and not only seconds, so that it means as much on a busy machine.
func (g *gitOps) letArgoCDAct(t *testing.T) {
	t.Helper()
	const pauseBetweenWaves = 2 * time.Second
	for range 3 {
		g.argo.Refresh(t, g.root)
		time.Sleep(2 * pauseBetweenWaves)
	}
}
