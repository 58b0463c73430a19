//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// adoption follows docs/user/adopting.md. Its component is named after the root, and its release otherwise.
type adoption struct {
	*gitOps
	charts, name string
}

const adoptedRelease = "cm-prod"

// example returns the guide's files, for the workload chart.
func (a adoption) example(t *testing.T) fixture.Files {
	t.Helper()
	files := fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "adoption"))
	for name, text := range files {
		files[name] = strings.NewReplacer(
			"https://git.example.com/platform/gitops.git", a.repo.URL, "https://charts.jetstack.io", a.charts, "chart: cert-manager", "chart: workload", "v1.17.2", "1.0.0",
			"name: platform", "name: "+a.root, "certificates", a.name, "cert-manager", a.name, "crds: {enabled: true}", "deployments: [mine]",
			// With it, an Application that is pruned by mistake takes its workloads along.
			"  namespace: argocd\n", "  namespace: argocd\n  finalizers: [resources-finalizer.argocd.argoproj.io]\n",
		).Replace(text)
	}
	return files
}

func (a adoption) uids(t *testing.T) map[string]types.UID {
	t.Helper()
	var uids map[string]types.UID
	lab.Await(t, "the workload runs", func() error {
		if uids = a.argo.ObjectsIn(t, a.name).OfKind("ConfigMap", "Deployment", "ReplicaSet", "Pod").UIDs(); len(uids) < 4 {
			return os.ErrNotExist
		}
		return nil
	})
	return uids
}

// inRepository returns a shell at the top of the work tree, whose cluster is Argo CD's.
func (a adoption) inRepository(t *testing.T) lab.Shell {
	t.Helper()
	shell := a.argo.Shell(t)
	shell.Dir = a.repo.Dir
	return shell
}

func (a adoption) bundle(t *testing.T, flags ...string) {
	t.Helper()
	a.inRepository(t).Run(t, "aicr", append([]string{
		"bundle", "-r", "recipe.yaml", "-d", "argocd", "--repo", a.repo.URL, "--repo-path", a.folder, "-o", a.folder, "--app-name", a.root, "--save-config",
	}, flags...)...)
}

// handOver checks that the component's Application has come to read the bundle.
func (a adoption) handOver(t *testing.T) {
	t.Helper()
	a.repo.Commit(t, nil)
	a.applyRoot(t)
	a.argo.Refresh(t, a.root)
	a.awaitSettled(t)
	assert.Equal(t, "/$values/"+a.folder+"/001-"+a.name+"/bundle-values.yaml",
		a.argo.Kubectl(t, "get", "application", a.name, "-n", "argocd", "-o", "jsonpath={.spec.source.chart}/{.spec.sources[0].helm.valueFiles[0]}"))
}

func TestAdoptionRecreatesNothing(t *testing.T) {
	t.Parallel()
	argo := startPatchedArgoCD(t)
	for name, scenario := range map[string]func(*testing.T, adoption){
		"under-a-root": func(t *testing.T, a adoption) {
			t.Helper()
			adoptApplications(t, a, []string{"apply", "-f", "root.yaml"})
		},
		"without-a-root": func(t *testing.T, a adoption) {
			t.Helper()
			adoptApplications(t, a, []string{"create", "-f", "apps"}, []string{"apply", "-f", "apps"})
		},
		"helm-to-argocd": adoptRelease,
		"helm-to-helm":   keepRelease,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, adoption{gitOps: newGitOps(t, argo, name), charts: lab.ServeHelm(t, workloadChart(t)).URL, name: name + "-app"})
		})
	}
}

func adoptApplications(t *testing.T, a adoption, kubectl ...[]string) {
	t.Helper()
	shell, old := a.inRepository(t), t.TempDir()
	a.example(t).Write(t, old)
	a.repo.Commit(t, a.example(t))
	for _, args := range kubectl {
		shell.Run(t, "kubectl", args...)
	}
	before := a.uids(t)
	require.Contains(t, before, "Deployment "+a.name+"/"+adoptedRelease+"-mine")
	application := func() string {
		return a.argo.Kubectl(t, "get", "application", a.name, "-n", "argocd", "-o", "jsonpath={.metadata.uid}")
	}
	applicationBefore := application()

	a.bundle(t, "--argocd-cascade-delete")
	shell.Run(t, "cp", filepath.Join(a.folder, "app-of-apps.yaml"), "root.yaml")
	shell.Run(t, "aicr", "diff", old, ".", "--root", "root.yaml")
	shell.Run(t, "git", "checkout", "root.yaml")
	a.handOver(t)

	shell.Run(t, "git", "rm", "-rf", "apps", "root.yaml")
	a.push(t, nil)
	a.awaitSettled(t)
	assert.Equal(t, before, a.uids(t))
	assert.Equal(t, applicationBefore, application())
}

// install has Helm install the release, and writes the recipe with the values that Helm gives back.
func (a adoption) install(t *testing.T) (shell lab.Shell, before map[string]types.UID) {
	t.Helper()
	shell = a.inRepository(t).Preferring(lab.Helm3.Path())
	shell.Run(t, "helm", "install", adoptedRelease, "workload", "--repo", a.charts, "--version", "1.0.0", "-n", a.name, "--create-namespace", "--set", "deployments={mine}")
	component, _, _ := strings.Cut(a.example(t)["recipe.yaml"], "overrides:")
	fixture.Files{
		"values.yaml": shell.Run(t, "helm", "get", "values", adoptedRelease, "-n", a.name, "-o", "yaml"),
		"recipe.yaml": component + "valuesFile: values.yaml\n",
	}.Write(t, a.repo.Dir)
	return shell, a.uids(t)
}

func adoptRelease(t *testing.T, a adoption) {
	t.Helper()
	shell, before := a.install(t)
	a.bundle(t)
	rendered := shell.Run(t, "aicr", slices.Concat([]string{"render", a.folder, a.name}, a.argo.CapabilityFlags(t))...)
	require.Len(t, lab.ParseObjects(t, rendered), 2)
	assert.Empty(t, shell.Reading(rendered).Run(t, "kubectl", "diff", "-n", a.name, "-f", "-"))
	a.handOver(t)

	shell.Run(t, "kubectl", "delete", "secret", "-n", a.name, "-l", "owner=helm,name="+adoptedRelease)
	assert.Empty(t, shell.Run(t, "helm", "list", "--short", "-n", a.name))
	assert.Equal(t, before, a.uids(t))
}

func keepRelease(t *testing.T, a adoption) {
	t.Helper()
	_, before := a.install(t)
	bundle := newHelmBundle(t, a.argo.Cluster, lab.Helm3, filepath.Join(a.repo.Dir, "recipe.yaml"))
	bundle.deploy(t)
	assert.Equal(t, map[string]string{adoptedRelease: "deployed"}, bundle.releases(t, a.name))
	assert.Equal(t, before, a.uids(t))
}
