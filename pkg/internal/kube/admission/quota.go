package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Quota holds count such Pods against a ResourceQuota of which some is used, and returns what is used with them.
// It follows Kubernetes' evaluator for Pods, which cannot be imported.
func Quota(quota corev1.ResourceQuotaSpec, used corev1.ResourceList, pod *corev1.Pod, count int64) (usedThen corev1.ResourceList, refusal string) {
	if !isInScope(quota, pod) {
		return used, ""
	}
	usage, usedThen := usageOf(pod), overlaid(used)
	for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
		if container, isUnstated := lacking(pod, name); isUnstated {
			return used, fmt.Sprintf("the container %s must state %s", container, name)
		}
		amount, hard := usage[name].DeepCopy(), quota.Hard[name]
		amount.Mul(count)
		if amount.Add(used[name]); amount.Cmp(hard) > 0 {
			amount.Format = hard.Format
			return used, fmt.Sprintf("%s would come to %s, and the most is %s", name, &amount, &hard)
		}
		usedThen[name] = amount
	}
	return usedThen, ""
}

func usageOf(pod *corev1.Pod) corev1.ResourceList {
	one, total := resource.MustParse("1"), totalOf(pod)
	usage := overlaid(total.Requests, corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one})
	for name, amount := range total.Requests {
		usage["requests."+name] = amount
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		usage["limits."+name] = total.Limits[name]
	}
	return usage
}

// lacking returns a container that does not state what a quota bounds. Only CPU and memory must be stated, and the Pod may do so for all.
func lacking(pod *corev1.Pod, bounded corev1.ResourceName) (container string, found bool) {
	text, isLimit := strings.CutPrefix(strings.TrimPrefix(string(bounded), "requests."), "limits.")
	name := corev1.ResourceName(text)
	if (name != corev1.ResourceCPU && name != corev1.ResourceMemory) || pod.Spec.Resources != nil {
		return "", false
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		stated := container.Resources.Requests
		if isLimit {
			stated = container.Resources.Limits
		}
		if _, isStated := stated[name]; !isStated {
			return container.Name, true
		}
	}
	return "", false
}

// isInScope treats the scopes that a Pod is in as its labels, since a quota selects among them with the same operators.
func isInScope(quota corev1.ResourceQuotaSpec, pod *corev1.Pod) bool {
	total := totalOf(pod)
	stated := overlaid(total.Requests, total.Limits)
	isBestEffort, isTerminating := stated.Cpu().IsZero() && stated.Memory().IsZero(), pod.Spec.ActiveDeadlineSeconds != nil
	scopes := labels.Set{}
	for scope, holds := range map[corev1.ResourceQuotaScope]bool{
		corev1.ResourceQuotaScopeBestEffort: isBestEffort, corev1.ResourceQuotaScopeNotBestEffort: !isBestEffort,
		corev1.ResourceQuotaScopeTerminating: isTerminating, corev1.ResourceQuotaScopeNotTerminating: !isTerminating,
		corev1.ResourceQuotaScopePriorityClass: pod.Spec.PriorityClassName != "",
	} {
		if holds {
			scopes[string(scope)] = pod.Spec.PriorityClassName
		}
	}
	var wanted []metav1.LabelSelectorRequirement
	for _, scope := range quota.Scopes {
		wanted = append(wanted, metav1.LabelSelectorRequirement{Key: string(scope), Operator: metav1.LabelSelectorOpExists})
	}
	if quota.ScopeSelector != nil {
		for _, term := range quota.ScopeSelector.MatchExpressions {
			wanted = append(wanted, metav1.LabelSelectorRequirement{Key: string(term.ScopeName), Operator: metav1.LabelSelectorOperator(term.Operator), Values: term.Values})
		}
	}
	return selects(&metav1.LabelSelector{MatchExpressions: wanted}, scopes)
}

// selects is true for no selector, and false for an invalid one.
func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || (err == nil && parsed.Matches(set))
}
