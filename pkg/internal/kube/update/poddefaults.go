package update

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
)

func defaultPodPart(part any) {
	const fileMode, hour = int32(0o644), int64(3600)
	switch p := part.(type) {
	case *corev1.Pod:
		defaultBarePod(&p.Spec)
	case *corev1.PodSpec:
		fill(&p.DNSPolicy, corev1.DNSClusterFirst)
		fill(&p.RestartPolicy, corev1.RestartPolicyAlways)
		fill(&p.SchedulerName, corev1.DefaultSchedulerName)
		fill(&p.SecurityContext, &corev1.PodSecurityContext{})
		fill(&p.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		fill(&p.ServiceAccountName, p.DeprecatedServiceAccount)
		p.DeprecatedServiceAccount = p.ServiceAccountName
	case *corev1.Container:
		fill(&p.ImagePullPolicy, pullPolicy(p.Image))
		fill(&p.TerminationMessagePath, corev1.TerminationMessagePathDefault)
		fill(&p.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	case *corev1.ContainerPort:
		fill(&p.Protocol, corev1.ProtocolTCP)
	case *corev1.Probe:
		fill(&p.TimeoutSeconds, 1)
		fill(&p.PeriodSeconds, 10)
		fill(&p.SuccessThreshold, 1)
		fill(&p.FailureThreshold, 3)
	case *corev1.HTTPGetAction:
		fill(&p.Path, "/")
		fill(&p.Scheme, corev1.URISchemeHTTP)
	case *corev1.GRPCAction:
		fill(&p.Service, new(""))
	case *corev1.ObjectFieldSelector:
		fill(&p.APIVersion, "v1")
	case *corev1.VolumeSource:
		fill(p, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	case *corev1.ImageVolumeSource:
		fill(&p.PullPolicy, pullPolicy(p.Reference))
	case *corev1.FileKeySelector:
		fill(&p.Optional, new(false))
	case *corev1.HostPathVolumeSource:
		fill(&p.Type, new(corev1.HostPathUnset))
	case *corev1.SecretVolumeSource:
		fill(&p.DefaultMode, new(fileMode))
	case *corev1.ConfigMapVolumeSource:
		fill(&p.DefaultMode, new(fileMode))
	case *corev1.DownwardAPIVolumeSource:
		fill(&p.DefaultMode, new(fileMode))
	case *corev1.ProjectedVolumeSource:
		fill(&p.DefaultMode, new(fileMode))
	case *corev1.ServiceAccountTokenProjection:
		fill(&p.ExpirationSeconds, new(hour))
	case *corev1.ISCSIVolumeSource:
		fill(&p.ISCSIInterface, "default")
	case *corev1.ISCSIPersistentVolumeSource:
		fill(&p.ISCSIInterface, "default")
	}
}

// defaultBarePod sets what a Pod gets and a template does not.
func defaultBarePod(spec *corev1.PodSpec) {
	fill(&spec.EnableServiceLinks, new(true))
	fill(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	fill(&spec.ServiceAccountName, "default")
	fill(&spec.Priority, new(int32(0)))
	fill(&spec.PreemptionPolicy, new(corev1.PreemptLowerPriority))
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			container, requests := &containers[i], corev1.ResourceList{}
			maps.Copy(requests, container.Resources.Limits)
			maps.Copy(requests, container.Resources.Requests)
			container.Resources.Requests = requests
			for j := 0; spec.HostNetwork && j < len(container.Ports); j++ {
				fill(&container.Ports[j].HostPort, container.Ports[j].ContainerPort)
			}
		}
	}
}

func pullPolicy(reference string) corev1.PullPolicy {
	if _, tag, digest := image.Split(reference); tag == "latest" || tag+digest == "" {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}
