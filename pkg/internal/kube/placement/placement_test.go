package placement

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
)

const pools = `pools: [
  {count: 20, labels: {pool: web, zone: a, id: "*"}, allocatable: {cpu: 4}},
  {count: 2, hostnames: [g0, g1], labels: {pool: gpu, zone: a}, taints: [{key: nvidia.com/gpu, effect: NoSchedule}], allocatable: {cpu: 64, nvidia.com/gpu: 8}}]`

func nodes(t *testing.T, header string) Nodes {
	t.Helper()
	var seen snapshot.Snapshot
	require.NoError(t, yaml.UnmarshalStrict([]byte(header), &seen.Header))
	return NodesOf(&seen)
}

func demand(t *testing.T, count int64, spec, requests string) Demand {
	t.Helper()
	var pod corev1.Pod
	require.NoError(t, yaml.UnmarshalStrict([]byte("{metadata: {labels: {app: a}}, spec: {containers: [{resources: {requests: {"+requests+"}}}], "+spec+"}}"), &pod))
	return Demand{Pod: &pod, Count: count}
}

func TestWhyPodsStayPending(t *testing.T) {
	t.Parallel()
	const tolerant, required = "tolerations: [{operator: Exists}], ", "requiredDuringSchedulingIgnoredDuringExecution: "
	apart := func(key string) string {
		return "affinity: {podAntiAffinity: {" + required + "[{labelSelector: {matchLabels: {app: a}}, topologyKey: " + key + "}]}}, "
	}
	spread := func(key, more string) string {
		return "topologySpreadConstraints: [{labelSelector: {matchLabels: {app: a}}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: " + key + ", " + more + "}]"
	}
	near := func(expression string) string {
		return "affinity: {nodeAffinity: {" + required + "{nodeSelectorTerms: [{matchExpressions: [" + expression + "]}]}}}"
	}
	for _, c := range []struct {
		count                int64
		spec, requests, want string
	}{
		{1, "", "cpu: 4", ""},
		{1, "nodeSelector: {pool: gpus}", "", "no node takes: 22 nodes without the label pool=gpus of the nodeSelector"},
		{1, "nodeSelector: {pool: gpu}", "", "no node takes: 2 nodes with the untolerated taint nvidia.com/gpu:NoSchedule; 20 nodes without the label pool=gpu of the nodeSelector"},
		{1, "nodeSelector: {id: any}", "", ""},
		{1, "nodeName: elsewhere", "cpu: 999", ""},
		{1, near("{key: zone, operator: NotIn, values: [a]}"), "", "no node takes: 22 nodes outside the node affinity"},
		{1, near("{key: id, operator: In, values: [a]}"), "", ""},
		{1, "topologySpreadConstraints: [{topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]", "", "no node takes: 22 nodes without the label rack of the topology spread constraint"},
		{1, tolerant + "nodeSelector: {pool: gpu}", "nvidia.com/gpu: 9", "no node takes: 2 nodes with insufficient nvidia.com/gpu (8, where a Pod asks for 9); 20 nodes without the label pool=gpu of the nodeSelector"},
		{2, tolerant, "nvidia.com/gpu: 8", ""},
		{3, tolerant, "nvidia.com/gpu: 8", "do not all find a node: even when they are empty, the nodes have room for 2 of 3"},
		{22, tolerant + apart("kubernetes.io/hostname"), "", ""},
		{21, apart("kubernetes.io/hostname"), "", "do not all find a node: their anti-affinity allows one for each kubernetes.io/hostname, which makes 20 of 21"},
		{2, apart("zone"), "", "do not all find a node: their anti-affinity allows one for each zone, which makes 1 of 2"},
		{2, spread("pool", ""), "", "do not all find a node: their spread over pool counts a place that takes none, and so allows 1 of 2"},
		{2, spread("pool", "nodeTaintsPolicy: Honor"), "", ""},
		{2, tolerant + spread("pool", ""), "", ""},
		{3, tolerant + spread("pool", "minDomains: 3"), "", "do not all find a node: their spread over pool counts a place that takes none, and so allows 2 of 3"},
		{2, apart("rack"), "", ""},
	} {
		assert.Equal(t, c.want, nodes(t, pools).Place(demand(t, c.count, c.spec, c.requests)).Reason, c)
	}
}

func TestADaemonSetNeedsNoNodeButMustFitItsOwn(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string]string{
		"nodeSelector: {hardware: none}": "", "nodeSelector: {pool: gpus}": "no node takes: 22 nodes without the label pool=gpus of the nodeSelector",
		"": "some of its nodes do not take: 20 nodes with insufficient cpu (4, where a Pod asks for 5)",
	} {
		perNode := demand(t, 1, spec, "cpu: 5")
		perNode.IsPerNode = true
		assert.Equal(t, want, nodes(t, pools).Place(perNode).Reason)
	}
}

func TestWhatIsYetToComeIsNotMissing(t *testing.T) {
	t.Parallel()
	fits := func(n Nodes, spec, requests string) bool { return n.Place(demand(t, 1, spec, requests)) == Refusal{} }
	coming := Coming{Labels: []string{"nvidia.com/*", "zone"}, Resources: []string{"*/*"}, LiftedTaints: []string{"nvidia.com/gpu"}}
	later := nodes(t, pools).With(coming)
	assert.True(t, fits(later, "nodeSelector: {nvidia.com/gpu.present: 'true', pool: gpu}", "rdma/shared: 1"))
	assert.False(t, fits(later, "nodeSelector: {zone: b}", ""), "that label has come")
	assert.False(t, fits(later, "", "nvidia.com/gpu: 9"), "that resource has come")
	assert.False(t, fits(later, "", "nvidia.com/gpus: 1"), "a slip never comes")

	declared := nodes(t, pools+"\ndeclaredPools: [{labels: {pool: b200}, allocatable: {nvidia.com/gpu: 4}}]")
	assert.True(t, fits(declared, "nodeSelector: {pool: b200, topology.kubernetes.io/zone: z}", "cpu: 200, nvidia.com/gpu: 4"))
	assert.False(t, fits(declared, "nodeSelector: {pool: b200}", "nvidia.com/gpu: 5"))
	assert.False(t, fits(declared, "nodeSelector: {pool: b200, team: a}", ""))

	assert.False(t, fits(nodes(t, pools), "", "nvidia.com/gpu: 1"))
	assert.True(t, fits(nodes(t, pools+"\nversion: v1.34.1-eks-1"), "", "nvidia.com/gpu: 1"))
}
