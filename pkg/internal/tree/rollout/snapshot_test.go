package rollout_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// onCluster plays a release for each text, in order, on a cluster of two plain nodes that has some objects.
func onCluster(t *testing.T, has string, texts ...string) string {
	t.Helper()
	const header = "{kind: ClusterSnapshot, formatVersion: 1, version: v1.34.3, apis: {v1: [Pod], example.com/v1: [Old]}, pools: [{count: 2, allocatable: {cpu: 4}}]}\n"
	seen, err := new(snapshot.Reader).Read("cluster.yaml", []byte(header+has))
	require.NoError(t, err)
	files := treetest.Files{}
	for i, text := range texts {
		files = files.With(treetest.Chart(fmt.Sprintf("00%d-u%d", i+1, i), text))
	}
	return play(t, treetest.Bundle{Files: files}.WalkWith(t, walk.Options{Snapshot: seen}))
}

func TestWhatNeitherTheTreeNorTheClusterHas(t *testing.T) {
	t.Parallel()
	const nowhere = ", which neither the repository nor the cluster has"
	account, asAccount := core("ServiceAccount", "a, namespace: shop", ""), deployment("web", "serviceAccountName: a", "")
	operator := core("ServiceAccount", "operator, namespace: shop", "") +
		treetest.Object("rbac.authorization.k8s.io/v1", "ClusterRole", "r", "rules: [{apiGroups: ['*'], resources: [customresourcedefinitions], verbs: [create]}]")
	novel, policy := treetest.Object("example.com/v1", "New", "it", ""), treetest.Object("nvidia.com/v1", "ClusterPolicy", "p", "")+crdOf("ClusterPolicy", "nvidia.com")
	classless := core("PersistentVolumeClaim", "data", "spec: {}")
	for _, c := range [][3]string{
		{"", asAccount, "!web needs ServiceAccount shop/a" + nowhere},
		{account, asAccount, ""},
		{core("ServiceAccount", "a, namespace: shop, annotations: {meta.helm.sh/release-name: u0}", ""), asAccount, "web needs ServiceAccount shop/a" + nowhere + " once u0 has deleted it"},
		{"", asAccount + treetest.Object("example.com/v1", "Old", "it", ""), "web needs ServiceAccount shop/a" + nowhere + ", unless an operator creates it"},
		{"", deployment("web", "", "envFrom: [{configMapRef: {name: by-hand}}]"), ""},
		{"", core("ConfigMap", "c, namespace: far", ""), "!c needs the namespace far" + nowhere},
		{core("Namespace", "far", ""), core("ConfigMap", "c, namespace: far", ""), ""},
		{"", deployment("web", "runtimeClassName: nvidia", ""), "!web needs RuntimeClass nvidia" + nowhere},
		{"", deployment("web", "runtimeClassName: nvidia", "") + policy, ""},
		{"", treetest.Object("networking.k8s.io/v1", "Ingress", "i", "spec: {ingressClassName: nginx}"), "i needs IngressClass nginx" + nowhere + ", though some controllers go by the name alone"},
		{"", core("ServiceAccount", "a, annotations: {helm.sh/hook: post-delete}", "") + job("prune", "helm.sh/hook: post-delete", "serviceAccountName: a"), ""},
		{"", novel, "!it needs the CRD of its kind" + nowhere},
		{"", novel + operator, "it needs the CRD of its kind" + nowhere + ", unless u0 creates it when it runs"},
		{core("ServiceAccount", "operator, namespace: shop", ""), novel + operator, "!it needs the CRD of its kind" + nowhere},
		{"", classless, "!data has a claim without storageClassName, and the cluster has no default StorageClass"},
		{treetest.Object("storage.k8s.io/v1", "StorageClass", "s, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}", ""), classless, ""},
	} {
		assert.Equal(t, c[2], onCluster(t, c[0], c[1]), c[1])
	}
	assert.Empty(t, onCluster(t, account, asAccount, account), "what the cluster has does not come late")
}

func crdOf(kind, group string) string {
	return treetest.Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "any."+group, "spec: {group: "+group+", scope: Cluster, names: {kind: "+kind+"}, versions: [{name: v1}]}")
}

func TestTheClustersRulesJudgeThePods(t *testing.T) {
	t.Parallel()
	plain, quota := deployment("web", "", ""), core("ResourceQuota", "q, namespace: shop", "spec: {hard: {requests.cpu: 1}}")
	for _, c := range [][3]string{
		{quota, plain, "!web makes Pods that ResourceQuota shop/q, which the cluster has, refuses: the container main must state requests.cpu"},
		{quota, plain + core("ResourceQuota", "q", "spec: {hard: {pods: 9}}"), ""},
		{
			core("Namespace", "shop, labels: {pod-security.kubernetes.io/enforce: baseline}", ""), deployment("web", "hostPID: true", ""),
			"!web makes Pods that the Pod Security level baseline of the namespace shop, which the cluster has, refuses: host namespaces (hostPID=true)",
		},
		{policy("pods", `validations: [{expression: "false", message: never}]`, ""), plain, "!web makes Pods that ValidatingAdmissionPolicy p, which the cluster has, refuses: never"},
		{
			policy("pods", `validations: [{expression: "request.userInfo.username == 'a'"}]`, ""), plain,
			"u0 is not wholly checked against ValidatingAdmissionPolicy p, since it asks for what only the cluster knows",
		},
	} {
		assert.Equal(t, c[2], onCluster(t, c[0], c[1]), c[0])
	}
}

func TestGPUsMustComeBeforeThePodsThatAskForThem(t *testing.T) {
	t.Parallel()
	const lacking = "web makes Pods that no node takes: 2 nodes with insufficient nvidia.com/gpu (0, where a Pod asks for 1)"
	user, operator := deployment("web", "", "resources: {limits: {nvidia.com/gpu: 1}}"), treetest.Object("nvidia.com/v1", "ClusterPolicy", "p", "")
	known := crdOf("ClusterPolicy", "nvidia.com")
	assert.Equal(t, "!"+lacking, onCluster(t, known, user))
	assert.Empty(t, onCluster(t, known, operator, user))
	assert.Equal(t, "!"+lacking+"; what they lack comes with u1, in a later wave", onCluster(t, known, user, operator))
	plugin := func(name string) string {
		return treetest.Object("apps/v1", "DaemonSet", name, "spec: {"+template("volumes: [{name: v, hostPath: {path: /var/lib/kubelet/device-plugins}}]", "")+"}")
	}
	assert.Empty(t, onCluster(t, "", plugin("nvidia-device-plugin"), user))
	assert.Equal(t, "!"+lacking, onCluster(t, "", plugin("efa"), user))
	assert.Equal(t, "!web needs RuntimeClass nvidia, which comes with u1, in a later wave", onCluster(t, known, deployment("web", "runtimeClassName: nvidia", ""), operator))
	assert.Equal(t, lacking+"; a NodePool.karpenter.sh may add such a node", onCluster(t, crdOf("NodePool", "karpenter.sh"), user))
}
