package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

const unlimited = math.MaxInt32

// keptApart finds more replicas than there are places for Pods that repel each other.
func (n Nodes) keptApart(demand Demand, fitting []group) Refusal {
	pod := demand.Pod
	refuse := func(key, by string) Refusal {
		if places := n.places(fitting, key); places < demand.Count {
			return Refusal{Reason: fmt.Sprintf("do not all find a node: %s allows one for each %s, which makes %d of %d", by, key, places, demand.Count)}
		}
		return Refusal{}
	}
	var refusal Refusal
	if affinity := cmp.Or(pod.Spec.Affinity, new(corev1.Affinity)).PodAntiAffinity; affinity != nil {
		for _, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
			if selectsItself(term, pod) {
				refusal = cmp.Or(refusal, refuse(term.TopologyKey, "their anti-affinity"))
			}
		}
	}
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.HostPort != 0 {
				refusal = cmp.Or(refusal, refuse(corev1.LabelHostname, fmt.Sprint("the host port ", port.HostPort)))
			}
		}
	}
	return refusal
}

// unevenlySpread finds more replicas than a spread allows while one of its places takes none.
func (n Nodes) unevenlySpread(demand Demand, fitting, selected []group) Refusal {
	for _, spread := range demand.Pod.Spec.TopologySpreadConstraints {
		places, counted := n.places(fitting, spread.TopologyKey), n.places(selected, spread.TopologyKey)
		if ptr.Deref(spread.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor || counted == unlimited {
			counted = places
		}
		isBound := spread.WhenUnsatisfiable == corev1.DoNotSchedule && selectsItself(corev1.PodAffinityTerm{LabelSelector: spread.LabelSelector}, demand.Pod)
		if most := places * int64(spread.MaxSkew); isBound && places < max(counted, int64(ptr.Deref(spread.MinDomains, 0))) && most < demand.Count {
			return Refusal{Reason: fmt.Sprintf("do not all find a node: their spread over %s counts a place that takes none, and so allows %d of %d", spread.TopologyKey, most, demand.Count)}
		}
	}
	return Refusal{}
}

func selectsItself(term corev1.PodAffinityTerm, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	isInOwnNamespace := slices.Contains(term.Namespaces, pod.Namespace) || (term.NamespaceSelector == nil && len(term.Namespaces) == 0) ||
		(term.NamespaceSelector != nil && term.NamespaceSelector.Size() == 0)
	return err == nil && isInOwnNamespace && len(term.MismatchLabelKeys) == 0 && selector.Matches(labels.Set(pod.Labels))
}

// places counts the values of a label. A node without it takes any number.
func (n Nodes) places(groups []group, key string) (count int64) {
	values := map[string]bool{}
	for _, g := range groups {
		if value, has := g.labels[key]; has && !n.isOpen(g, key) {
			values[value] = true
		} else if has && g.count > 0 {
			count += g.count
		} else {
			return unlimited
		}
	}
	return count + int64(len(values))
}

// crowded finds more replicas than the nodes hold even when they are empty.
func (n Nodes) crowded(demand Demand, requests corev1.ResourceList, fitting []group) Refusal {
	var room int64
	for _, g := range fitting {
		each := int64(unlimited)
		for name, asked := range requests {
			if have := g.allocatable[name]; n.isBounded(g, name) && asked.Sign() > 0 {
				each = min(each, int64(have.AsApproximateFloat64()/asked.AsApproximateFloat64()*(1+1e-9)))
			}
		}
		if room += each * cmp.Or(g.count, unlimited); room >= demand.Count {
			return Refusal{}
		}
	}
	return Refusal{Reason: fmt.Sprintf("do not all find a node: even when they are empty, the nodes have room for %d of %d", room, demand.Count), IsForRoom: true}
}
