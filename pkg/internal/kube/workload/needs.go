package workload

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// Need is a ConfigMap or a Secret, in the Pods' namespace, without which they cannot start.
type Need struct {
	Kind, Name string
	// Field is the entry of the object that names it, as in spec.volumes[0].
	Field string
}

// needs gathers those of one template.
type needs struct {
	found []Need
	field string
}

func (n *needs) add(kind, name string, isOptional *bool) {
	if name != "" && (isOptional == nil || !*isOptional) {
		n.found = append(n.found, Need{Kind: kind, Name: name, Field: n.field})
	}
}

// Needs leaves out what is optional.
func (p Pods) Needs() []Need {
	var n needs
	spec := p.Template.Spec
	for i, container := range spec.InitContainers {
		n.addContainer(fmt.Sprintf("%s.initContainers[%d]", p.Field, i), container)
	}
	for i, container := range spec.Containers {
		n.addContainer(fmt.Sprintf("%s.containers[%d]", p.Field, i), container)
	}
	for i, volume := range spec.Volumes {
		n.field = fmt.Sprintf("%s.volumes[%d]", p.Field, i)
		n.addVolume(volume.VolumeSource)
	}
	return n.found
}

func (n *needs) addContainer(at string, container corev1.Container) {
	for i, from := range container.EnvFrom {
		if n.field = fmt.Sprintf("%s.envFrom[%d]", at, i); from.ConfigMapRef != nil {
			n.add("ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		} else if from.SecretRef != nil {
			n.add("Secret", from.SecretRef.Name, from.SecretRef.Optional)
		}
	}
	for i, variable := range container.Env {
		if variable.ValueFrom == nil {
			continue
		}
		n.field = fmt.Sprintf("%s.env[%d]", at, i)
		if key := variable.ValueFrom.ConfigMapKeyRef; key != nil {
			n.add("ConfigMap", key.Name, key.Optional)
		} else if key := variable.ValueFrom.SecretKeyRef; key != nil {
			n.add("Secret", key.Name, key.Optional)
		}
	}
}

func (n *needs) addVolume(volume corev1.VolumeSource) {
	var login *corev1.LocalObjectReference
	switch {
	case volume.ConfigMap != nil:
		n.add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		n.add("Secret", volume.Secret.SecretName, volume.Secret.Optional)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.ConfigMap != nil {
				n.add("ConfigMap", source.ConfigMap.Name, source.ConfigMap.Optional)
			} else if source.Secret != nil {
				n.add("Secret", source.Secret.Name, source.Secret.Optional)
			}
		}
	case volume.ISCSI != nil:
		login = volume.ISCSI.SecretRef
	case volume.FlexVolume != nil:
		login = volume.FlexVolume.SecretRef
	case volume.Cinder != nil:
		login = volume.Cinder.SecretRef
	}
	if login != nil {
		n.add("Secret", login.Name, nil)
	}
}
