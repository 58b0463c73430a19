package rollout

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// monitor is a ServiceMonitor that looks in its own namespace.
type monitor struct {
	step
	selector labels.Selector
}

func monitorOf(s step) (monitor, bool) {
	if s.Object().GroupKind() != "ServiceMonitor.monitoring.coreos.com" {
		return monitor{}, false
	}
	spec := decoded[struct {
		Spec struct {
			Selector          metav1.LabelSelector `json:"selector"`
			NamespaceSelector struct {
				Any        bool     `json:"any"`
				MatchNames []string `json:"matchNames"`
			} `json:"namespaceSelector"`
		} `json:"spec"`
	}](s.Object().Outline).Spec
	selector, err := metav1.LabelSelectorAsSelector(&spec.Selector)
	looksElsewhere := spec.NamespaceSelector.Any || slices.ContainsFunc(spec.NamespaceSelector.MatchNames, func(name string) bool { return name != s.namespace().Name })
	return monitor{s, selector}, err == nil && !looksElsewhere
}

// connectMonitors reports a ServiceMonitor that selects no Service, if a Service beside it has no monitor.
func (r *rollout) connectMonitors(services []step) {
	inNamespace, isMonitored := map[model.Identity][]step{}, map[step]bool{}
	for _, s := range services {
		inNamespace[s.namespace()] = append(inNamespace[s.namespace()], s)
	}
	var idle []monitor
	for s := range r.steps {
		m, isMonitor := monitorOf(s)
		if !isMonitor || r.operated[s.namespace()] {
			continue
		}
		isIdle := true
		for _, service := range inNamespace[s.namespace()] {
			if m.selector.Matches(labels.Set(r.facts.of(service).labels)) {
				isIdle, isMonitored[service] = false, true
			}
		}
		if isIdle {
			idle = append(idle, m)
		}
	}
	for _, m := range idle {
		beside := inNamespace[m.namespace()]
		if i := slices.IndexFunc(beside, func(s step) bool {
			return !isMonitored[s] && r.order.componentOf(s.Unit) == r.order.componentOf(m.Unit)
		}); i >= 0 {
			r.report(Obstacle{
				Cause: Dangling, Use: m.Use, Field: "spec.selector", Remedy: "make the selector and the Service's own labels agree",
				Message: fmt.Sprintf(" selects %s, which no Service has, but beside it is %s, which no monitor selects", m.selector, beside[i].identity()),
			})
		}
	}
}
