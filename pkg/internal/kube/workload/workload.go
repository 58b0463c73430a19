// Package workload finds the Pods that an object makes, typed and with the API server's defaults.
package workload

import (
	"encoding/json"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	kjson "sigs.k8s.io/json"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

// Pods are those of one template.
type Pods struct {
	// Field is the path of their spec in the object.
	Field    fields.Path
	Template corev1.PodTemplateSpec
	// Count is how many start as soon as the object is applied. A DaemonSet counts as one.
	Count int64
	// MayNotStart is true if the object can be healthy without them, as a DaemonSet is whose nodes the cluster lacks.
	MayNotStart bool
	// IsReadyWithNone is true if Helm's wait ends although none is ready.
	IsReadyWithNone bool
}

// Pod returns one of them as it reaches admission.
func (p Pods) Pod() *corev1.Pod {
	template := p.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	update.SetDefaults(pod)
	return pod
}

// Mounts reports whether any container mounts a volume. The kubelet passes over one that none does.
func (p Pods) Mounts(volume string) bool {
	for _, container := range p.Containers {
		if slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume }) {
			return true
		}
	}
	return false
}

// Containers yields each container, those that initialise first, with its path in the object.
func (p Pods) Containers(yield func(fields.Path, corev1.Container) bool) {
	initial := p.Template.Spec.InitContainers
	for i, container := range slices.Concat(initial, p.Template.Spec.Containers) {
		list := "initContainers"
		if i >= len(initial) {
			list, i = "containers", i-len(initial)
		}
		if !yield(p.Field.Child(list).Child(strconv.Itoa(i)), container) {
			return
		}
	}
}

// templatesOf goes by kind alone, since an operator's workload that takes a built-in name takes its form too.
func templatesOf(kind string) []string {
	switch kind {
	case "Pod":
		return []string{""}
	case "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout":
		return []string{"spec.template"}
	case "Job":
		return []string{"spec.template", "spec.tasks.*.template"} // the second is Volcano's
	case "CronJob":
		return []string{"spec.jobTemplate.spec.template"}
	}
	return nil
}

// Of returns none for an object that is no workload. A field that does not fit its type is left out.
func Of(object manifest.Object) (all []Pods) {
	patterns := templatesOf(object.Kind)
	if len(patterns) == 0 {
		return nil
	}
	whole := object.Fields()
	for _, pattern := range patterns {
		for _, at := range whole.Matches(nil, pattern) {
			var template corev1.PodTemplate
			text, _ := json.Marshal(whole.At(at))                                  // without text, the template is empty
			_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &template.Template) // the server's refusal is another's to report
			update.SetDefaults(&template)
			spec := template.Template.Spec
			picksNodes := len(spec.NodeSelector) > 0 || (spec.Affinity != nil && spec.Affinity.NodeAffinity != nil)
			all = append(all, Pods{
				Field: at.Child("spec"), Template: template.Template, Count: count(object.Kind, whole),
				MayNotStart:     manifest.IsCustom(object.Group()) || (object.Kind == "DaemonSet" && (picksNodes || whole.Text("spec.updateStrategy.type") == "OnDelete")),
				IsReadyWithNone: isReadyWithNone(object.Kind, whole),
			})
		}
	}
	return all
}

func isReadyWithNone(kind string, whole fields.Object) bool {
	unavailable := whole.Get("spec.strategy.rollingUpdate.maxUnavailable")
	number, isNumber := unavailable.(int64)
	return whole.Text("spec.updateStrategy.type") == "OnDelete" || unavailable == "100%" || (isNumber && number >= count(kind, whole))
}

func count(kind string, whole fields.Object) int64 {
	if kind == "CronJob" || whole.Get("spec.suspend") == true || whole.Get("spec.paused") == true {
		return 0
	} else if replicas, isSet := whole.Get("spec.replicas").(int64); isSet {
		return replicas
	}
	return 1
}
