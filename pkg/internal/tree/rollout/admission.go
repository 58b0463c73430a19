package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/admission"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// rule is one of the tree's own, with the step that puts it in force.
type rule[Spec any] struct {
	step
	spec Spec
}

// namespaceRules are those of one namespace.
type namespaceRules struct {
	object *corev1.Namespace
	// enforcer is the step that sets its level of Pod Security. Its unit is nil if none does.
	enforcer step
	ranges   []rule[corev1.LimitRangeSpec]
	quotas   []quota
}

// quota has what the lasting Pods so far take of it. Once they have taken too much, each further workload is judged alone.
type quota struct {
	rule[corev1.ResourceQuotaSpec]
	used       corev1.ResourceList
	isExceeded bool
}

// charge returns why the quota refuses the Pods of a step, or "".
func (q *quota) charge(s step, pods workload.Pods, pod *corev1.Pod) (refusal string) {
	// Pods that end, or may never start, need not fit in beside the others, unless they run last.
	if pod.Spec.RestartPolicy != corev1.RestartPolicyAlways || pods.Count == 0 || pods.MayNotStart || s.Object().IsHook || q.isExceeded {
		var beside corev1.ResourceList
		if s.phase == apply.PostSync && !q.isExceeded {
			beside = q.used
		}
		_, refusal = admission.Quota(q.spec, beside, pod, max(pods.Count, 1))
		return refusal
	}
	q.used, refusal = admission.Quota(q.spec, q.used, pod, pods.Count)
	q.isExceeded = refusal != ""
	return refusal
}

// gate holds objects against the tree's own rules.
type gate struct {
	*rollout
	namespaces map[model.Identity]*namespaceRules
	// bindings and mutated are by cluster. The latter lists the resources that something may mend before they are judged.
	bindings map[string][]binding
	mutated  map[string][]string
	// defaultPriority has each cluster's PriorityClass with globalDefault.
	defaultPriority map[string]string
}

func (r *rollout) admit(ctx context.Context) {
	g := gate{rollout: r, namespaces: map[model.Identity]*namespaceRules{}, bindings: r.bindings(), mutated: map[string][]string{}, defaultPriority: map[string]string{}}
	for s := range r.steps {
		switch object := s.Object(); object.GroupKind() {
		case "LimitRange":
			rules := g.rulesOf(s.namespace())
			rules.ranges = append(rules.ranges, rule[corev1.LimitRangeSpec]{s, decoded[corev1.LimitRange](object.Outline).Spec})
		case "ResourceQuota":
			rules := g.rulesOf(s.namespace())
			rules.quotas = append(rules.quotas, quota{rule: rule[corev1.ResourceQuotaSpec]{s, decoded[corev1.ResourceQuota](object.Outline).Spec}})
		case "PriorityClass.scheduling.k8s.io":
			if decoded[schedulingv1.PriorityClass](object.Outline).GlobalDefault {
				g.defaultPriority[s.Unit.Cluster] = object.Name
			}
		default:
			g.mutated[s.Unit.Cluster] = append(g.mutated[s.Unit.Cluster], r.mutatedBy(object)...)
		}
	}
	isJudged := map[model.Identity]bool{}
	for s := range r.steps {
		if identity := s.identity(); identity.Name != "" && isJudged[identity] {
			continue // the cluster has it once
		}
		isJudged[s.identity()] = true
		if len(g.bindings[s.Unit.Cluster]) > 0 {
			g.validate(ctx, s, g.requestFor(s), true)
		}
		for _, pods := range r.facts.of(s).pods {
			g.admitPods(ctx, s, pods)
		}
	}
}

const anyResource = "*"

func (r *rollout) mutatedBy(object model.Object) (resources []string) {
	patterns, isMutator := r.facts.table.Mutators[object.GroupKind()]
	if !isMutator {
		return nil
	}
	whole := object.Whole().Fields()
	for _, at := range quirks.Matches(whole, nil, patterns) {
		resources = append(resources, cmp.Or(textOf(whole.At(at)), anyResource))
	}
	return resources
}

// mayBeMended is true if the tree has something that changes a resource before it is judged, or may have in a part that was not rendered.
func (g gate) mayBeMended(cluster, resource string) bool {
	return g.unseen[cluster] || slices.Contains(g.mutated[cluster], resource) || slices.Contains(g.mutated[cluster], anyResource)
}

// rulesOf starts a namespace's with the labels that the tree gives it.
func (g gate) rulesOf(namespace model.Identity) *namespaceRules {
	if rules := g.namespaces[namespace]; rules != nil {
		return rules
	}
	rules := &namespaceRules{object: new(corev1.Namespace)}
	rules.object.Name, rules.object.Labels = namespace.Name, map[string]string{corev1.LabelMetadataName: namespace.Name}
	for _, p := range g.providers[namespace] {
		labels := p.Unit.Spec.NamespaceMetadata.Labels
		if p.Index >= 0 {
			labels = decoded[corev1.Namespace](p.Object().Outline).Labels
		}
		if level := labels[admission.EnforceLabel]; level != "" && level != rules.object.Labels[admission.EnforceLabel] {
			rules.enforcer = p.step
		}
		maps.Copy(rules.object.Labels, labels)
	}
	g.namespaces[namespace] = rules
	return rules
}

// admitPods takes the plugins in the server's order.
func (g gate) admitPods(ctx context.Context, s step, pods workload.Pods) {
	cluster, rules := s.Unit.Cluster, g.rulesOf(s.namespace())
	if rules.enforcer.Unit == nil && len(rules.ranges)+len(rules.quotas)+len(g.bindings[cluster]) == 0 {
		return
	}
	pod, isSure := pods.Pod(), pods.Count > 0 && !pods.MayNotStart && s.phase != 0 && !g.mayBeMended(cluster, "pods")
	refuse := func(by step, name string, isSure bool, reason string) {
		if reason != "" {
			g.report(g.refusal(s, pods.Field.String(), by, isSure, " makes Pods that "+name, reason))
		}
	}
	pod.Spec.PriorityClassName = cmp.Or(pod.Spec.PriorityClassName, g.defaultPriority[cluster])
	// A quota sees a Pod without the defaults that its own unit brings only once the Pod runs.
	early := pod.DeepCopy()
	for _, limits := range rules.ranges {
		admission.ApplyDefaults(limits.spec, pod)
		if limits.Unit != s.Unit || limits.stage <= s.stage {
			admission.ApplyDefaults(limits.spec, early)
		}
	}
	for _, limits := range rules.ranges {
		refuse(limits.step, limits.identity().String(), isSure, admission.Limits(limits.spec, pod))
	}
	if labels := rules.object.Labels; rules.enforcer.Unit != nil {
		name := fmt.Sprintf("the Pod Security level %s of the namespace %s", labels[admission.EnforceLabel], rules.object.Name)
		refuse(rules.enforcer, name, isSure, admission.PodSecurity(labels, s.Unit.Index.Known.Minor(), pod))
	}
	if s.Object().Kind != "Pod" {
		g.validate(ctx, s, requestForPod(s, pod, rules.object), isSure)
	}
	for i, q := range rules.quotas {
		refuse(q.step, q.identity().String(), isSure, rules.quotas[i].charge(s, pods, early))
	}
}

// refusal has proof only if the rule is in force by the time of the step. Otherwise the object gets in once, and not again.
func (g gate) refusal(s step, field string, by step, isSure bool, subject, reason string) Obstacle {
	isInForce, when := g.order.precedes(by, s), ""
	if !isInForce {
		when = " once it is in force"
	}
	return Obstacle{
		Cause: NotAdmitted, IsProven: isSure && isInForce, Use: s.Use, Field: field, Remedy: "change the object, or the rule in " + by.Unit.Name,
		Message: fmt.Sprintf("%s, which comes with %s, refuses%s: %s", subject, by.Unit.Name, when, reason),
	}
}
