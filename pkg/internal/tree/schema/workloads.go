package schema

import (
	"math"
	"reflect"
	"slices"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

func workloadRules() []rule {
	return []rule{
		enum[apps.DeploymentStrategyType]("RollingUpdate", "Recreate"),
		on(fields{"replicas": atLeast(0), "minReadySeconds": atLeast(0), "revisionHistoryLimit": atLeast(0)}, func(p at, spec *apps.DeploymentSpec) {
			const defaultDeadline = 600
			checkController(p, spec.Selector, &spec.Template)
			p.child("progressDeadlineSeconds").refuseIf(ptr.Deref(spec.ProgressDeadlineSeconds, defaultDeadline) <= spec.MinReadySeconds, "must be over minReadySeconds")
			p.child("strategy", "rollingUpdate").refuseIf(spec.Strategy.Type == "Recreate" && spec.Strategy.RollingUpdate != nil, "cannot go with the type Recreate")
		}),
		on(fields{"maxUnavailable": countOrPercent(100), "maxSurge": countOrPercent(math.MaxInt)}, func(p at, update *apps.RollingUpdateDeployment) {
			const quarter = 25
			p.child("maxUnavailable").refuseIf(amount(update.MaxUnavailable, quarter) == 0 && amount(update.MaxSurge, quarter) == 0, "cannot be 0 when maxSurge is 0")
		}),
		on(fields{"replicas": atLeast(0), "minReadySeconds": atLeast(0)}, func(p at, spec *apps.ReplicaSetSpec) {
			checkController(p, spec.Selector, &spec.Template)
		}),

		enum[apps.DaemonSetUpdateStrategyType]("RollingUpdate", "OnDelete"),
		on(fields{"minReadySeconds": atLeast(0), "revisionHistoryLimit": atLeast(0)}, func(p at, spec *apps.DaemonSetSpec) {
			checkController(p, spec.Selector, &spec.Template)
			if update := spec.UpdateStrategy.RollingUpdate; update != nil && spec.UpdateStrategy.Type != "OnDelete" {
				p.child("updateStrategy", "rollingUpdate").refuseIf((amount(update.MaxUnavailable, 1) == 0) == (amount(update.MaxSurge, 0) == 0),
					"needs exactly one of maxUnavailable (1 by default) and maxSurge to be 0")
			}
		}),
		on[apps.RollingUpdateDaemonSet](fields{"maxUnavailable": countOrPercent(100), "maxSurge": countOrPercent(100)}),

		enum[apps.PodManagementPolicyType]("OrderedReady", "Parallel"),
		on[apps.StatefulSetUpdateStrategy](fields{"type": each(func(p at, strategy string) {
			if strategy == "Recreate" {
				p.refuseWithout("StatefulSetRecreateStrategy", "can only be RollingUpdate or OnDelete")
			} else {
				p.refuseUnlisted(strategy, []string{"RollingUpdate", "OnDelete"})
			}
		})}),
		enum[apps.PersistentVolumeClaimRetentionPolicyType]("Retain", "Delete"),
		on(fields{"replicas": atLeast(0), "minReadySeconds": atLeast(0), "serviceName": dnsLabel()}, func(p at, spec *apps.StatefulSetSpec) {
			checkController(p, spec.Selector, &spec.Template)
			p.child("updateStrategy", "rollingUpdate").refuseIf(spec.UpdateStrategy.Type == "OnDelete" && spec.UpdateStrategy.RollingUpdate != nil,
				"cannot go with the type OnDelete")
			completeTemplate(spec)
		}),
		on(fields{"partition": atLeast(0)}, func(p at, update *apps.RollingUpdateStatefulSetStrategy) {
			p = p.from(maxUnavailableStatefulSet).child("maxUnavailable")
			countOrPercent(100)(p, reflect.ValueOf(update.MaxUnavailable))
			p.refuseIf(amount(update.MaxUnavailable, 1) == 0, "cannot be 0")
		}),
		on[apps.StatefulSetOrdinals](fields{"start": atLeast(0)}),
	}
}

// completeTemplate does to the Pod what the controller will, before the rules for Pods see it.
func completeTemplate(spec *apps.StatefulSetSpec) {
	pod := &spec.Template.Spec
	pod.Hostname, pod.Subdomain = "", ""
	for _, claim := range spec.VolumeClaimTemplates {
		volume := core.Volume{Name: claim.Name, VolumeSource: core.VolumeSource{PersistentVolumeClaim: &core.PersistentVolumeClaimVolumeSource{ClaimName: "claim"}}}
		if i := slices.IndexFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == claim.Name }); i >= 0 {
			pod.Volumes[i] = volume
		} else {
			pod.Volumes = append(pod.Volumes, volume)
		}
	}
}

// checkController is for what keeps Pods running.
func checkController(p at, selector *metav1.LabelSelector, template *core.PodTemplateSpec) {
	checkSelects(p, selector, template)
	pod := p.child("template", "spec")
	pod.child("restartPolicy").refuseIf(template.Spec.RestartPolicy == "Never" || template.Spec.RestartPolicy == "OnFailure", "can only be Always")
	forbid(pod, &template.Spec, "is only for Pods that end", "activeDeadlineSeconds")
}

func checkSelects(p at, selector *metav1.LabelSelector, template *core.PodTemplateSpec) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	switch p = p.child("selector"); {
	case err != nil: // the selector's own rule says why
	case selector == nil || parsed.Empty():
		p.refuse("is required")
	case !parsed.Matches(labels.Set(template.Labels)):
		p.refuse("%s does not match the labels of the template", parsed)
	}
}
