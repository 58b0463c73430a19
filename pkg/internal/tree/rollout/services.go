package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// backend is the Pods of one workload.
type backend struct {
	step
	workload.Pods
}

// label is one that Pods have in a namespace.
type label struct {
	namespace  model.Identity
	key, value string
}

// connectServices holds each Service against the Pods that it selects, and against the node ports of the others.
func (r *rollout) connectServices() {
	byLabel := map[label][]backend{}
	var services []step
	hasEndpoints := map[*model.Unit]bool{}
	for s := range r.steps {
		hasEndpoints[s.Unit] = hasEndpoints[s.Unit] || s.Object().Kind == "Endpoints" || s.Object().Kind == "EndpointSlice"
		if r.facts.of(s).service != nil {
			services = append(services, s)
		}
		for _, pods := range r.facts.of(s).pods {
			for key, value := range pods.Template.Labels {
				byLabel[label{s.namespace(), key, value}] = append(byLabel[label{s.namespace(), key, value}], backend{s, pods})
			}
		}
	}
	isSelected, nodePorts := map[model.Identity]bool{}, map[model.Identity]step{}
	var idle []step
	for _, s := range services {
		r.claimNodePorts(s, nodePorts)
		service := r.facts.of(s).service
		selector := writtenSelector(service)
		backends := selected(byLabel, s.namespace(), selector)
		for _, b := range backends {
			isSelected[b.identity()] = true
		}
		if len(backends) > 0 {
			r.findPorts(s, backends)
		} else if len(selector) > 0 || (len(service.Selector) == 0 && service.Type != corev1.ServiceTypeExternalName && !hasEndpoints[s.Unit]) {
			idle = append(idle, s)
		}
	}
	r.connectMonitors(services)
	// An operator or the Pod itself may add a label, such as its role, to Pods that another Service selects.
	r.explainIdle(slices.DeleteFunc(idle, func(s step) bool {
		selector := writtenSelector(r.facts.of(s).service)
		return slices.ContainsFunc(slices.Collect(maps.Keys(selector)), func(key string) bool {
			return slices.ContainsFunc(byLabel[label{s.namespace(), key, selector[key]}], func(b backend) bool {
				return isSelected[b.identity()] && !labels.Conflicts(selector, b.Template.Labels)
			})
		})
	}), isSelected)
}

// writtenSelector leaves out the labels that Kubernetes' own controllers add to Pods.
func writtenSelector(service *corev1.ServiceSpec) labels.Set {
	if service.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	selector := maps.Clone(service.Selector)
	maps.DeleteFunc(selector, func(key, _ string) bool {
		prefix, _, _ := strings.Cut(key, "/")
		return slices.Contains([]string{"statefulset.kubernetes.io", "apps.kubernetes.io", "batch.kubernetes.io", "job-name", "controller-revision-hash", "pod-template-hash"}, prefix)
	})
	return selector
}

// selected looks only at the workloads that have the selector's rarest label.
func selected(byLabel map[label][]backend, namespace model.Identity, selector labels.Set) []backend {
	var fewest []backend
	for i, key := range slices.Sorted(maps.Keys(selector)) {
		if some := byLabel[label{namespace, key, selector[key]}]; i == 0 || len(some) < len(fewest) {
			fewest = some
		}
	}
	matcher := labels.SelectorFromValidatedSet(selector)
	return slices.DeleteFunc(slices.Clone(fewest), func(b backend) bool { return !matcher.Matches(labels.Set(b.Template.Labels)) })
}

// findPorts goes only by names, since a container may listen on a number that it does not declare.
func (r *rollout) findPorts(s step, backends []backend) {
	isDeclared := map[string]bool{"": true}
	for _, b := range backends {
		for _, container := range b.Containers {
			for _, port := range container.Ports {
				isDeclared[port.Name] = true
			}
		}
	}
	for i, port := range r.facts.of(s).service.Ports {
		if name := port.TargetPort.StrVal; !isDeclared[name] {
			r.report(Obstacle{
				Cause: Dangling, Use: s.Use, Field: fmt.Sprintf("spec.ports[%d].targetPort", i), Remedy: "give a container's port that name, or use its number",
				Message: fmt.Sprintf(" leads to the port %s of %s, whose containers have none of that name", name, backends[0].identity()),
			})
		}
	}
}

// explainIdle reports a Service that selects no Pod, if a lasting workload beside it has no Service.
// Where an operator may make Pods, that workload must also have the Service's name.
func (r *rollout) explainIdle(services []step, isSelected map[model.Identity]bool) {
	unselected, namesakes := map[naming]backend{}, map[naming]backend{}
	for s := range r.steps {
		if pods := r.facts.of(s).pods; len(services) > 0 && len(pods) > 0 && !isSelected[s.identity()] && pods[0].Template.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			unselected[naming{s.namespace(), r.order.componentOf(s.Unit)}], namesakes[naming{s.namespace(), s.Object().Name}] = backend{s, pods[0]}, backend{s, pods[0]}
		}
	}
	for _, s := range services {
		b, found := namesakes[naming{s.namespace(), s.Object().Name}]
		if !found && !r.operated[s.namespace()] {
			b, found = unselected[naming{s.namespace(), r.order.componentOf(s.Unit)}]
		}
		selects := " has no selector"
		if selector := r.facts.of(s).service.Selector; len(selector) > 0 {
			selects = fmt.Sprintf(" selects %s, which no Pod has", labels.Set(selector))
		}
		if found {
			r.report(Obstacle{
				Cause: Dangling, Use: s.Use, Field: "spec.selector", Remedy: "make the selector and the Pods' labels agree",
				Message: fmt.Sprintf("%s, but beside it is %s, which no Service selects", selects, b.identity()),
			})
		}
	}
}

// claimNodePorts notes the Service's among those that are taken. The server hands out a number once, whatever the protocol.
func (r *rollout) claimNodePorts(s step, taken map[model.Identity]step) {
	if s.IsSuperseded() {
		return
	}
	claim := func(field string, number int32) {
		port := model.Identity{Cluster: s.Unit.Cluster, Name: fmt.Sprint(number)}
		if first, isTaken := taken[port]; !isTaken {
			taken[port] = s
		} else if number != 0 && first.identity() != s.identity() {
			r.reportOnce(port, Obstacle{
				Cause: SharedNodePort, IsProven: true, Use: s.Use, Field: field, Remedy: "give one of the two another, or leave the choice to Kubernetes",
				Message: fmt.Sprintf(" asks for the node port %d, which %s of %s has too", number, first.identity(), first.Unit.Name),
			})
		}
	}
	if service := r.facts.of(s).service; s.Object().OutlastsSync() {
		for i, port := range service.Ports {
			claim(fmt.Sprintf("spec.ports[%d].nodePort", i), port.NodePort)
		}
		claim("spec.healthCheckNodePort", service.HealthCheckNodePort)
	}
}
