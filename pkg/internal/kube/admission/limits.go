package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// ApplyDefaults gives a Pod's containers what a LimitRange has for the requests and limits that they lack.
// Like Limits, it follows the LimitRanger plugin, which cannot be imported.
func ApplyDefaults(limits corev1.LimitRangeSpec, pod *corev1.Pod) {
	for _, item := range limits.Limits {
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i := 0; item.Type == corev1.LimitTypeContainer && i < len(containers); i++ {
				own := &containers[i].Resources
				own.Limits = overlaid(item.Max, item.Default, own.Limits)
				own.Requests = overlaid(item.Min, item.Max, item.Default, item.DefaultRequest, own.Requests)
			}
		}
	}
}

// overlaid merges lists, of which the last wins.
func overlaid(lists ...corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(all, list)
	}
	return all
}

// Limits holds a Pod, which has its defaults, against a LimitRange.
func Limits(limits corev1.LimitRangeSpec, pod *corev1.Pod) string {
	for _, item := range limits.Limits {
		if item.Type == corev1.LimitTypePod {
			if breach := breachOf(item, totalOf(pod)); breach != "" {
				return "a Pod " + breach
			}
		}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if breach := breachOf(item, container.Resources); breach != "" && item.Type == corev1.LimitTypeContainer {
				return "the container " + container.Name + " " + breach
			}
		}
	}
	return ""
}

func totalOf(pod *corev1.Pod) corev1.ResourceRequirements {
	var options resourcehelper.PodResourcesOptions
	return corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options), Limits: resourcehelper.PodLimits(pod, options)}
}

func breachOf(item corev1.LimitRangeItem, own corev1.ResourceRequirements) string {
	for _, name := range slices.Sorted(maps.Keys(overlaid(item.Min, item.Max, item.Default, item.MaxLimitRequestRatio))) {
		request := own.Requests[name]
		limit, hasLimit := own.Limits[name]
		least, hasLeast := item.Min[name]
		most, hasMost := item.Max[name]
		ratio, hasRatio := item.MaxLimitRequestRatio[name]
		// A message has both amounts in the same units.
		request.Format = cmp.Or(least.Format, most.Format, limit.Format)
		limit.Format = request.Format
		switch {
		case hasLeast && request.Cmp(least) < 0:
			return fmt.Sprintf("requests %s of %s, and the least is %s", &request, name, &least)
		case (hasMost || hasRatio) && !hasLimit:
			return fmt.Sprintf("has no limit for %s", name)
		case hasMost && limit.Cmp(most) > 0:
			return fmt.Sprintf("has a limit of %s for %s, and the most is %s", &limit, name, &most)
		case hasLimit && item.Type == corev1.LimitTypeContainer && request.Cmp(limit) > 0:
			return fmt.Sprintf("requests %s of %s, and gets a limit of %s", &request, name, &limit)
		case hasRatio && float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()):
			return fmt.Sprintf("has a limit for %s of over %s times its request", name, &ratio)
		}
	}
	return ""
}
