package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// smallPool is the most nodes whose hostnames are listed, and the most on which a label can have a value for each by chance.
const smallPool = 10

// fold puts nodes that are alike into pools, in an order that depends on nothing else.
func fold(nodes []corev1.Node) []Pool {
	perNode, pools := perNodeLabels(nodes), map[string]Pool{}
	for _, node := range nodes {
		own := Pool{Labels: maps.Clone(node.Labels), Allocatable: corev1.ResourceList{}, OS: node.Status.NodeInfo.OSImage, Kernel: node.Status.NodeInfo.KernelVersion}
		for key := range own.Labels {
			if perNode[key] {
				own.Labels[key] = AnyValue
			}
		}
		for _, taint := range node.Spec.Taints {
			if !isPassing(taint) {
				own.Taints = append(own.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
			}
		}
		slices.SortFunc(own.Taints, func(a, b corev1.Taint) int { return cmp.Compare(a.ToString(), b.ToString()) })
		key := fmt.Sprint(own.Labels, own.Taints, own.OS, own.Kernel, sizeOf(node.Status.Allocatable))
		pool, isKnown := pools[key]
		if !isKnown {
			pool = own
		}
		for name, amount := range node.Status.Allocatable {
			if amount.Cmp(pool.Allocatable[name]) > 0 {
				pool.Allocatable[name] = amount
			}
		}
		pool.Count, pool.Hostnames = pool.Count+1, append(pool.Hostnames, cmp.Or(node.Labels[corev1.LabelHostname], node.Name))
		pools[key] = pool
	}
	var folded []Pool
	for _, key := range slices.Sorted(maps.Keys(pools)) {
		pool := pools[key]
		if slices.Sort(pool.Hostnames); pool.Count > smallPool {
			pool.Hostnames = nil
		}
		folded = append(folded, pool)
	}
	return folded
}

// perNodeLabels returns those that name a node, or a moment, and would give each node a pool of its own.
func perNodeLabels(nodes []corev1.Node) map[string]bool {
	values, counts := map[string]map[string]bool{}, map[string]int{}
	for _, node := range nodes {
		for key, value := range node.Labels {
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value], counts[key] = true, counts[key]+1
		}
	}
	perNode := map[string]bool{corev1.LabelHostname: true}
	for key, count := range counts {
		if (count > smallPool && len(values[key]) == count) || strings.HasSuffix(key, "timestamp") || strings.HasSuffix(key, "/instance-id") {
			perNode[key] = true
		}
	}
	return perNode
}

// sizeOf rounds what differs by a little between machines of one type. A pool has the largest amounts of its nodes.
func sizeOf(allocatable corev1.ResourceList) map[corev1.ResourceName]int64 {
	const gibibyte = 1 << 30
	size := map[corev1.ResourceName]int64{}
	for name, amount := range allocatable {
		if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
			size[name] = amount.Value() / gibibyte
		} else if !amount.IsZero() {
			size[name] = amount.MilliValue()
		}
	}
	return size
}

// isPassing is true for a taint that tells how a node is just now: it starts, is cordoned, is under pressure, or is about to go.
func isPassing(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") || strings.HasPrefix(taint.Key, "node.cloudprovider.kubernetes.io/") || strings.HasPrefix(taint.Key, "karpenter.sh/") ||
		strings.HasSuffix(taint.Key, "ClusterAutoscaler") || strings.HasSuffix(taint.Key, "/agent-not-ready")
}
