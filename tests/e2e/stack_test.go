//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// stack is testdata/stack, with the servers that hold its charts.
type stack struct {
	recipe   string
	vendored bool
	servers  []lab.Server
}

// stackReleases are in deployment order.
func stackReleases() []string {
	return []string{"operator-pre", "operator", "operator-post", "trainer", "portal", "reports", "alerts", "tenant"}
}

// hugeDescription takes a CRD past the 256 KiB that client-side apply can record.
func hugeDescription() string { return strings.Repeat("Very long. ", 300_000/11) + "The end." }

func newStack(t *testing.T, vendored bool) stack {
	t.Helper()
	helm, oci, git := lab.ServeHelm(t, operatorChart(t)), lab.ServeOCI(t, workloadChart(t)), lab.ServeGit(t, upstreamFiles(t))
	fixture.Git(t, git.Dir, "tag", "v1.0.0")
	git.Commit(t, fixture.Files{"charts/portal/templates/late.yaml": configMap("after-the-tag", "unwanted")})
	dir := t.TempDir()
	testdata(t, "stack", "${HELM}", helm.URL, "${OCI}", oci.URL, "${GIT}", git.URL).Write(t, dir)
	fixture.Files{"manifests/rule-crd.yaml": crd("Rule", hugeDescription())}.Write(t, dir)
	return stack{recipe: filepath.Join(dir, "recipe.yaml"), vendored: vendored, servers: []lab.Server{helm, oci, git.Server}}
}

func (s stack) flags() []string {
	flags := []string{"--system-node-selector=pool=system", "--accelerated-node-selector=pool=gpu", "--accelerated-node-toleration=nvidia.com/gpu=present:NoSchedule"}
	if s.vendored {
		flags = append(flags, "--vendor-charts")
	}
	return flags
}

func (s stack) closeServersIfVendored() {
	if s.vendored {
		for _, server := range s.servers {
			server.Close()
		}
	}
}

// TestStack deploys one recipe in every way, each to a cluster of its own, and compares the clusters.
func TestStack(t *testing.T) {
	t.Parallel()
	deployers := map[string]func(*testing.T, stack) lab.Objects{"argocd": deployStackWithArgoCD, "helmfile": deployStackWithHelmfile, "flux": deployStackWithFlux}
	for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
		deployers[string(helm)] = func(t *testing.T, s stack) lab.Objects {
			t.Helper()
			return deployStackWithHelm(t, s, helm)
		}
	}
	var mutex sync.Mutex
	var firstName string
	var first lab.Objects
	for deployer, deploy := range deployers {
		for mode, vendored := range map[string]bool{"upstream": false, "vendored": true} {
			t.Run(deployer+"-"+mode, func(t *testing.T) {
				t.Parallel()
				added := deploy(t, newStack(t, vendored))
				assertStackObjects(t, added)
				assertStackPods(t, added)

				mutex.Lock()
				defer mutex.Unlock()
				if content := withoutBookkeeping(added.Deployed()); first == nil {
					firstName, first = t.Name(), content
				} else {
					assertSameObjects(t, first, content, "compared with "+firstName)
				}
			})
		}
	}
}

func deployStackWithArgoCD(t *testing.T, s stack) (added lab.Objects) {
	t.Helper()
	g := newGitOps(t, startPatchedArgoCD(t), "stack")
	before := g.argo.Objects(t)
	// None of these may be deployed, as the exact lists of Applications and objects show.
	strayApplication := "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: stray, namespace: argocd}\nspec: {project: default, destination: {}}\n"
	g.repo.Commit(t, fixture.Files{
		"stray.yaml": configMap("stray", "unwanted"), "application.yaml": strayApplication, "other/application.yaml": strayApplication,
	})
	g.commit(t, s.recipe, s.flags()...)
	s.closeServersIfVendored()
	g.applyRoot(t)

	g.awaitSettled(t)
	assert.Equal(t, stackReleases(), g.inCreationOrder(t))
	g.assertRenderMatches(t)
	g.assertRenderMatches(t, "--helm-binary="+lab.Helm3.Path())
	g.assertRenderMatches(t, "--helm-binary="+lab.Helm4.Path())

	added = g.argo.Objects(t).Since(before)
	assert.Len(t, added.OfKind("Application"), len(stackReleases())+1)
	return added
}

func deployStackWithHelm(t *testing.T, s stack, helm lab.Helm) (added lab.Objects) {
	t.Helper()
	cluster := lab.StartCluster(t)
	bundle := newHelmBundle(t, cluster, helm, s.recipe, s.flags()...)
	s.closeServersIfVendored()
	before := cluster.Objects(t)
	bundle.deploy(t)
	after := cluster.Objects(t)
	if !s.vendored { // Vendoring makes no difference to what follows.
		redeployAndUndeploy(t, cluster, bundle, before, after)
	}
	return after.Since(before)
}

// redeployAndUndeploy takes the cluster's objects before and after the first deployment.
func redeployAndUndeploy(t *testing.T, cluster *lab.Cluster, bundle helmBundle, before, first lab.Objects) {
	t.Helper()
	bundle.deploy(t)
	second := cluster.Objects(t)
	assert.Equal(t, first.Deployed().UIDs(), second.Deployed().UIDs(), "after a rerun")
	assert.Equal(t, first.OfKind("Pod").UIDs(), second.OfKind("Pod").UIDs(), "after a rerun")

	// Two releases share a namespace with the bundle's, and the third a name.
	chart, err := filepath.Abs("testdata/charts/workload")
	require.NoError(t, err)
	bundle.shell.Run(t, "helm", "install", "neighbour", chart, "--namespace=operator")
	bundle.shell.Run(t, "helm", "install", "neighbour", chart, "--namespace=tenant")
	bundle.shell.Run(t, "helm", "install", "trainer", chart, "--namespace=default")
	all := cluster.Objects(t).Deployed()
	want := all.Since(second).UIDs()
	// What is in crds/ stays, and so do the releases' namespaces.
	for _, key := range append(before.Deployed().Keys(), "CustomResourceDefinition widgets.example.com",
		"Namespace alerts", "Namespace operator", "Namespace portal", "Namespace reports", "Namespace tenant", "Namespace training") {
		want[key] = all[key].GetUID()
	}
	var uninstalled []string
	for _, match := range regexp.MustCompile(`release "(.+)" uninstalled`).FindAllStringSubmatch(bundle.undeploy(t), -1) {
		uninstalled = slices.Insert(uninstalled, 0, match[1])
	}
	assert.Equal(t, stackReleases(), uninstalled, "the reverse of the order of uninstalling")
	bundle.undeploy(t)
	assert.Equal(t, want, cluster.Objects(t).Deployed().UIDs(), "after undeploy.sh, twice")
	assert.Equal(t, map[string]string{"neighbour": "deployed"}, bundle.releases(t, "operator"))
}

func assertStackObjects(t *testing.T, added lab.Objects) {
	t.Helper()
	assert.Equal(t, []string{
		"ConfigMap operator/licence", "ConfigMap operator/operator", "ConfigMap portal/portal", "ConfigMap reports/production-reports", "ConfigMap training/trainer",
		"CustomResourceDefinition rules.example.com", "CustomResourceDefinition widgets.example.com",
		"Deployment operator/operator-manager", "Deployment portal/portal-default", "Deployment reports/production-reports", "Deployment training/trainer-gpu",
		"Namespace alerts", "Namespace operator", "Namespace portal", "Namespace reports", "Namespace tenant", "Namespace training",
		"Rule alerts/hot-gpu", "ServiceAccount tenant/robot", "Widget operator/first",
	}, added.Deployed().Keys())
	assert.Equal(t, map[string]any{"colour": "blue"}, added.Field(t, "ConfigMap operator/operator", "data"), "a null removes the chart's default")
	assert.Equal(t, map[string]any{"colour": "green", "shape": "round"}, added.Field(t, "ConfigMap portal/portal", "data"))
	assert.Equal(t, map[string]any{"period": "daily"}, added.Field(t, "ConfigMap reports/production-reports", "data"))
	assert.Equal(t, map[string]any{"colour": "blue"}, added.Field(t, "Widget operator/first", "spec"))
	assert.Equal(t, "gold", added.Field(t, "Namespace tenant", lab.Label("example.com/tier")...))
	assert.Equal(t, `GPU {{ $labels.x }} is at {{ $value | printf "%.1f" }}, or <no value>`, added.Field(t, "Rule alerts/hot-gpu", "spec", "summary"))
	const hugeCRD = "CustomResourceDefinition rules.example.com"
	assert.Equal(t, lab.ParseObjects(t, crd("Rule", hugeDescription())).Field(t, hugeCRD, "spec", "versions"), added.Field(t, hugeCRD, "spec", "versions"))
}

func assertStackPods(t *testing.T, added lab.Objects) {
	t.Helper()
	for namespace, want := range map[string]struct{ pool, node string }{"operator": {"system", "cpu-0"}, "training": {"gpu", "gpu-0"}} {
		pods := added.OfKind("Pod").In(namespace)
		require.Len(t, pods, 1)
		pod := pods.Keys()[0]
		assert.Equal(t, map[string]any{"pool": want.pool}, pods.Field(t, pod, "spec", "nodeSelector"))
		assert.Equal(t, want.node, pods.Field(t, pod, "spec", "nodeName"))
		assert.Equal(t, "Running", pods.Field(t, pod, "status", "phase"))
	}
	assert.Equal(t, []any{map[string]any{"key": "nvidia.com/gpu", "operator": "Equal", "value": "present", "effect": "NoSchedule"}},
		added.Field(t, "Deployment training/trainer-gpu", "spec", "template", "spec", "tolerations"))
}

// withoutBookkeeping drops what the API server and the deployers note on an object for themselves.
func withoutBookkeeping(objects lab.Objects) lab.Objects {
	return objects.Without(
		[]string{"status"}, []string{"metadata", "uid"}, []string{"metadata", "resourceVersion"}, []string{"metadata", "generation"},
		[]string{"metadata", "creationTimestamp"}, []string{"metadata", "managedFields"},
		lab.TrackingMark(), lab.Annotation("kubectl.kubernetes.io/last-applied-configuration"),
		lab.Annotation("meta.helm.sh/release-name"), lab.Annotation("meta.helm.sh/release-namespace"), lab.Label("app.kubernetes.io/managed-by"),
		lab.Label("name"), // Helm puts it on the namespaces that it creates.
	)
}
