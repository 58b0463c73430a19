// Package placement answers as the scheduler would on a cluster whose nodes are empty: whether any of them takes a workload's Pods.
// What depends on other Pods, such as their affinity or the room that they leave, is not known.
package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Demand is the Pods of one workload.
type Demand struct {
	// Pod has its namespace, and what admission adds.
	Pod   *corev1.Pod
	Count int64
	// IsPerNode is true for a DaemonSet, which makes one for each node that it selects and tolerates.
	IsPerNode bool
}

// Refusal says why Pods stay pending. It is zero if none does.
type Refusal struct {
	Reason string
	// IsForRoom is true if each Pod fits a node, and all of them together do not fit the nodes that there are.
	IsForRoom bool
	// IsIdle is true for a DaemonSet that seems meant for some nodes, and makes no Pod.
	IsIdle bool
}

// obstacle is why some nodes do not take a Pod. The higher its stage, the closer they came.
type obstacle struct {
	stage  int
	reason string
}

const (
	atSelection = iota + 1
	atTaints
	atResources
)

// Place holds a demand against the nodes.
func (n Nodes) Place(demand Demand) Refusal {
	if demand.Pod.Spec.NodeName != "" {
		return Refusal{} // the scheduler never sees it
	}
	requests := resourcehelper.PodRequests(demand.Pod, resourcehelper.PodResourcesOptions{})
	var fitting, selected []group
	refused, tooSmall := map[obstacle]int64{}, map[obstacle]int64{}
	for _, g := range n.groups {
		found := n.selection(g, demand.Pod)
		if found.stage == 0 {
			selected, found = append(selected, g), cmp.Or(n.taints(g, demand.Pod, requests), n.resources(g, requests))
		}
		if found.stage == 0 {
			fitting = append(fitting, g)
		} else if refused[found] += max(g.count, 1); found.stage == atResources && !g.isDeclared {
			tooSmall[found] = refused[found]
		}
	}
	switch {
	case demand.IsPerNode && len(tooSmall) > 0:
		return Refusal{Reason: "some of its nodes do not take: " + word(tooSmall)}
	case demand.IsPerNode && (len(fitting) > 0 || !n.isMeantForAPool(demand.Pod, selected)):
		return Refusal{}
	case len(fitting) == 0:
		return Refusal{Reason: "no node takes: " + word(refused), IsIdle: demand.IsPerNode}
	}
	return cmp.Or(n.keptApart(demand, fitting), n.unevenlySpread(demand, fitting, selected), n.crowded(demand, requests, fitting))
}

// isMeantForAPool is true if a Pod selects nodes by a label of the user's own, which the nodes have with another value or beside a taint.
// A DaemonSet for hardware or a system that the cluster lacks is no mistake.
func (n Nodes) isMeantForAPool(pod *corev1.Pod, selected []group) bool {
	for key, value := range pod.Spec.NodeSelector {
		hasValue := slices.ContainsFunc(n.groups, func(g group) bool { return g.labels[key] == value })
		if n.present[key] && !ofKubernetes.MatchString(key) && !matchesAny(n.coming.Labels, key) && (!hasValue || len(selected) > 0) {
			return true
		}
	}
	return false
}

func word(refused map[obstacle]int64) string {
	var parts []string
	for _, o := range slices.SortedFunc(maps.Keys(refused), func(a, b obstacle) int { return cmp.Or(b.stage-a.stage, cmp.Compare(a.reason, b.reason)) }) {
		parts = append(parts, markup.Count(int(refused[o]), "node")+" "+o.reason)
	}
	const most = 4
	if len(parts) > most {
		parts = append(parts[:most], "and others")
	}
	return strings.Join(parts, "; ")
}

func (n Nodes) selection(g group, pod *corev1.Pod) obstacle {
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		if have, has := g.labels[key]; !n.isOpen(g, key) && (!has || have != pod.Spec.NodeSelector[key]) {
			return obstacle{atSelection, "without the label " + key + "=" + pod.Spec.NodeSelector[key] + " of the nodeSelector"}
		}
	}
	if affinity := cmp.Or(pod.Spec.Affinity, new(corev1.Affinity)).NodeAffinity; affinity != nil && affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		terms := affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
		if !slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool { return n.mayMatch(g, term) }) {
			return obstacle{atSelection, "outside the node affinity"}
		}
	}
	for _, spread := range pod.Spec.TopologySpreadConstraints {
		if _, has := g.labels[spread.TopologyKey]; spread.WhenUnsatisfiable == corev1.DoNotSchedule && !has && !n.isOpen(g, spread.TopologyKey) {
			return obstacle{atSelection, "without the label " + spread.TopologyKey + " of the topology spread constraint"}
		}
	}
	return obstacle{}
}

// mayMatch leaves out of a term what is not known of the nodes, which includes their names.
func (n Nodes) mayMatch(g group, term corev1.NodeSelectorTerm) bool {
	known := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(e corev1.NodeSelectorRequirement) bool { return n.isOpen(g, e.Key) })
	if len(known) == 0 {
		return len(term.MatchExpressions)+len(term.MatchFields) > 0
	}
	selector := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: known}}})
	matches, _ := selector.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: g.labels}}) // to the scheduler too, a bad term matches nothing
	return matches
}

func (n Nodes) taints(g group, pod *corev1.Pod, requests corev1.ResourceList) obstacle {
	repels := func(taint *corev1.Taint) bool {
		_, isAskedFor := requests[corev1.ResourceName(taint.Key)]
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !matchesAny(n.coming.LiftedTaints, taint.Key) &&
			(!n.toleratesResources || !isAskedFor || taint.Effect != corev1.TaintEffectNoSchedule)
	}
	if taint, found := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), g.taints, pod.Spec.Tolerations, repels, true); found {
		return obstacle{atTaints, "with the untolerated taint " + taint.ToString()}
	}
	return obstacle{}
}

func (n Nodes) resources(g group, requests corev1.ResourceList) obstacle {
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if asked, have := requests[name], g.allocatable[name]; n.isBounded(g, name) && asked.Cmp(have) > 0 {
			have.Format = asked.Format
			return obstacle{atResources, fmt.Sprintf("with insufficient %s (%s, where a Pod asks for %s)", name, &have, &asked)}
		}
	}
	return obstacle{}
}
