package schema

import (
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// checkPodResources holds the resources of a Pod as a whole against those of its containers.
func checkPodResources(p at, pod *core.PodSpec) {
	if pod.Resources == nil {
		return
	}
	own, here := pod.Resources, p.child("resources")
	here.refuseIf(pod.OS != nil && pod.OS.Name == core.Windows, "is not for a Windows Pod")
	here.child("claims").refuseIf(own.Claims != nil, "is only for a container")
	for side, list := range map[string]core.ResourceList{"requests": own.Requests, "limits": own.Limits} {
		for name := range list {
			here.child(side).key(string(name)).refuseIf(name != core.ResourceCPU && name != core.ResourceMemory && !isHugePages(name),
				"is only for a container, since a Pod as a whole takes cpu, memory and huge pages")
		}
	}
	// The server fills in a missing request in a Pod, and not in a template.
	hasDefaults := p.Object.Kind == "Pod"
	requested := func(name core.ResourceName) resource.Quantity {
		return peak(pod, func(r core.ResourceRequirements) resource.Quantity {
			if request, isSet := r.Requests[name]; isSet || !hasDefaults {
				return request
			}
			return r.Limits[name]
		})
	}
	refuseUnder := func(side string, name core.ResourceName, has, needed resource.Quantity) {
		if has.Cmp(needed) < 0 {
			here.child(side).key(string(name)).refuse("is %s, which is under the %s that the containers need together", &has, &needed)
		}
	}
	for name, request := range own.Requests {
		refuseUnder("requests", name, request, requested(name))
	}
	for name, limit := range own.Limits {
		if _, isRequested := own.Requests[name]; isHugePages(name) {
			refuseUnder("limits", name, limit, peak(pod, func(r core.ResourceRequirements) resource.Quantity { return r.Limits[name] }))
		} else if hasDefaults && !isRequested {
			refuseUnder("limits", name, limit, requested(name))
		}
		for i, container := range pod.Containers {
			if its := container.Resources.Limits[name]; its.Cmp(limit) > 0 {
				p.child("containers").index(i).child("resources", "limits").key(string(name)).refuse("is %s, which is over the Pod's limit of %s", &its, &limit)
			}
		}
	}
}

// peak is the most that a Pod's containers need at one time. A sidecar runs beside all that start after it.
func peak(pod *core.PodSpec, need func(core.ResourceRequirements) resource.Quantity) resource.Quantity {
	var most, running resource.Quantity
	reach := func(amount resource.Quantity) {
		if amount.Cmp(most) > 0 {
			most = amount.DeepCopy()
		}
	}
	for _, container := range pod.InitContainers {
		during := running.DeepCopy()
		during.Add(need(container.Resources))
		if reach(during); ptr.Deref(container.RestartPolicy, "") == core.ContainerRestartPolicyAlways {
			running = during
		}
	}
	for _, container := range pod.Containers {
		running.Add(need(container.Resources))
	}
	reach(running)
	return most
}
