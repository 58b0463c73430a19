package schema

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func podRules() []rule {
	sysctl := regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)
	return []rule{
		enum[core.RestartPolicy]("Always", "OnFailure", "Never"),
		enum[core.DNSPolicy]("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
		enum[core.PreemptionPolicy]("PreemptLowerPriority", "Never"),
		enum[core.PodFSGroupChangePolicy]("OnRootMismatch", "Always"),
		enum[core.SupplementalGroupsPolicy]("Merge", "Strict"),
		enum[core.PodSELinuxChangePolicy]("Recursive", "MountOption"),
		enum[core.SeccompProfileType]("RuntimeDefault", "Localhost", "Unconfined"),
		enum[core.AppArmorProfileType]("RuntimeDefault", "Localhost", "Unconfined"),
		enum[core.ProcMountType]("Default", "Unmasked"),
		enum[core.OSName]("linux", "windows"),
		on(fields{
			"containers": required(), "nodeSelector": labelSet(), "serviceAccountName": dnsName(), "nodeName": dnsName(), "hostname": dnsLabel(),
			"subdomain": dnsLabel(), "priorityClassName": dnsName(), "runtimeClassName": dnsName(), "activeDeadlineSeconds": between(1, math.MaxInt32),
		}, checkPodLists, checkPodHost, checkPodDNS, checkContainersInPod),
		on(nil, checkPodResources).from(podLevelResources),
		on(fields{"hostnameOverride": dnsName()}, checkHostnameOverride).from(hostnameOverride),
		on(nil, checkPodAnnotations),
		on[core.PodOS](fields{"name": required()}),
		on[core.HostAlias](fields{"ip": required(ipAddress()), "hostnames": dnsName()}),
		on[core.PodReadinessGate](fields{"conditionType": required(qualifiedName())}),
		on[core.PodSchedulingGate](fields{"name": required(qualifiedName())}),
		on[core.PodDNSConfigOption](fields{"name": required()}),
		on(fields{"nameservers": ipAddress(), "searches": searchDomain()}, func(p at, config *core.PodDNSConfig) {
			p.child("nameservers").refuseIf(len(config.Nameservers) > 3, "cannot be more than 3")
			p.child("searches").refuseIf(len(config.Searches) > 32, "cannot be more than 32")
		}),
		on(fields{"name": required(dnsLabel()), "resourceClaimName": dnsName(), "resourceClaimTemplateName": dnsName()},
			exactlyOne[core.PodResourceClaim]("resourceClaimName", "resourceClaimTemplateName")).from(claimSourceInlined),
		on(fields{"runAsUser": userID(), "runAsGroup": userID(), "fsGroup": userID(), "supplementalGroups": userID()}, func(p at, context *core.PodSecurityContext) {
			distinct(p.child("sysctls"), context.Sysctls, "name", func(s core.Sysctl) string { return s.Name })
			p.before(seLinuxMount).child("seLinuxChangePolicy").refuseIf(ptr.Deref(context.SELinuxChangePolicy, "") == "MountOption", "can only be Recursive")
		}),
		on(nil, func(p at, s *core.Sysctl) {
			p.child("name").refuseIf(!sysctl.MatchString(s.Name), "is not the name of a sysctl")
		}),
		on(fields{"runAsUser": userID(), "runAsGroup": userID()}, checkPrivileges),
		on(fields{"type": required(), "localhostProfile": relativePath()}, func(p at, profile *core.SeccompProfile) {
			checkLocalProfile(p, profile.Type == "Localhost", profile.LocalhostProfile)
		}),
		on(fields{"type": required()}, func(p at, profile *core.AppArmorProfile) {
			checkLocalProfile(p, profile.Type == "Localhost", profile.LocalhostProfile)
		}),
	}
}

func searchDomain() check {
	return relaxed(relaxedDNSSearchValidation, func(name string) []string {
		return validation.IsDNS1123Subdomain(strings.TrimSuffix(name, "."))
	}, func(name string) []string {
		if name == "." {
			return nil
		}
		return validation.IsDNS1123SubdomainWithUnderscore(strings.TrimSuffix(name, "."))
	})
}

func checkLocalProfile(p at, isLocal bool, profile *string) {
	p.child("localhostProfile").refuseIf(isLocal != (profile != nil), "is needed for the type Localhost, and allowed for no other")
}

func checkPrivileges(p at, context *core.SecurityContext) {
	if !ptr.Deref(context.AllowPrivilegeEscalation, true) {
		p = p.child("allowPrivilegeEscalation")
		p.refuseIf(ptr.Deref(context.Privileged, false), "cannot be false in a privileged container")
		p.refuseIf(context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN"), "cannot be false with CAP_SYS_ADMIN")
	}
}

func checkPodLists(p at, pod *core.PodSpec) {
	distinct(p.child("volumes"), pod.Volumes, "name", func(v core.Volume) string { return v.Name })
	distinct(p.child("resourceClaims"), pod.ResourceClaims, "name", func(c core.PodResourceClaim) string { return c.Name })
	distinct(p.child("schedulingGates"), pod.SchedulingGates, "name", func(g core.PodSchedulingGate) string { return g.Name })
	distinct(p.child("topologySpreadConstraints"), pod.TopologySpreadConstraints, "key and action", func(c core.TopologySpreadConstraint) string {
		return c.TopologyKey + " " + string(c.WhenUnsatisfiable)
	})
	forbid(p, pod, "can only be added to a running Pod", "ephemeralContainers")
}

func checkPodHost(p at, pod *core.PodSpec) {
	p.child("shareProcessNamespace").refuseIf(pod.HostPID && ptr.Deref(pod.ShareProcessNamespace, false), "cannot go with hostPID")
	if !ptr.Deref(pod.HostUsers, true) {
		forbid(p, pod, "cannot go with hostUsers: false", "hostPID", "hostIPC")
		if pod.HostNetwork {
			p.child("hostNetwork").refuseWithout("UserNamespacesHostNetworkSupport", "cannot go with hostUsers: false")
		}
	}
	for i, sysctl := range ptr.Deref(pod.SecurityContext, core.PodSecurityContext{}).Sysctls {
		p.child("securityContext", "sysctls").index(i).refuseIf(pod.HostNetwork && strings.HasPrefix(sysctl.Name, "net."), "cannot go with hostNetwork")
	}
	taken := map[string]bool{}
	for i, container := range pod.Containers {
		for j, port := range container.Ports {
			if port.HostPort == 0 {
				continue
			}
			p := p.child("containers").index(i).child("ports").index(j).child("hostPort")
			socket := fmt.Sprint(port.HostIP, "/", port.HostPort, "/", cmp.Or(port.Protocol, core.ProtocolTCP))
			p.refuseIf(pod.HostNetwork && port.HostPort != port.ContainerPort, "must equal containerPort with hostNetwork")
			p.refuseIf(taken[socket], "is taken by another port of the Pod")
			taken[socket] = true
		}
	}
}

func checkHostnameOverride(p at, pod *core.PodSpec) {
	if p = p.child("hostnameOverride"); pod.HostnameOverride != nil {
		p.refuseIf(len(*pod.HostnameOverride) > 64, "cannot have over 64 characters")
		p.refuseIf(pod.HostNetwork, "cannot go with hostNetwork")
		p.refuseIf(ptr.Deref(pod.SetHostnameAsFQDN, false), "cannot go with setHostnameAsFQDN")
	}
}

func checkPodDNS(p at, pod *core.PodSpec) {
	p.child("dnsConfig", "nameservers").refuseIf(pod.DNSPolicy == core.DNSNone && (pod.DNSConfig == nil || len(pod.DNSConfig.Nameservers) == 0),
		"is required with dnsPolicy: None")
}

func checkPodAnnotations(p at, template *core.PodTemplateSpec) {
	for key, profile := range template.Annotations {
		if name, ok := strings.CutPrefix(key, core.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix); ok {
			p, containers := p.child("metadata", "annotations").key(key), slices.Concat(template.Spec.Containers, template.Spec.InitContainers)
			p.refuseIf(!slices.ContainsFunc(containers, func(c core.Container) bool { return c.Name == name }), "names no container of the Pod")
			p.refuseIf(!slices.Contains([]string{"", "runtime/default", "unconfined"}, profile) && !strings.HasPrefix(profile, "localhost/"),
				"must be runtime/default, unconfined or localhost/NAME")
		}
	}
}

// checkContainersInPod holds each container against the others, and against what the Pod offers it.
func checkContainersInPod(p at, pod *core.PodSpec) {
	names := map[string]bool{}
	check := func(p at, container *core.Container) {
		p.child("name").refuseIf(names[container.Name] && container.Name != "", "is the name of another container too")
		names[container.Name] = true
		for i, claim := range container.Resources.Claims {
			p.child("resources", "claims").index(i).refuseIf(
				!slices.ContainsFunc(pod.ResourceClaims, func(c core.PodResourceClaim) bool { return c.Name == claim.Name }), "names none of the Pod's resourceClaims")
		}
		isUnmasked := container.SecurityContext != nil && ptr.Deref(container.SecurityContext.ProcMount, "") == core.UnmaskedProcMount
		p.child("securityContext", "procMount").refuseIf(isUnmasked && ptr.Deref(pod.HostUsers, true), "can be Unmasked only with hostUsers: false")
		checkMounts(p, container, pod.Volumes)
		checkEnvFiles(p.from(envFiles), container, pod.Volumes)
	}
	for i, container := range pod.Containers {
		p := p.child("containers").index(i)
		check(p, &container)
		checkOwnRestartPolicy(p, container.RestartPolicy)
	}
	for i, container := range pod.InitContainers {
		p := p.child("initContainers").index(i)
		check(p, &container)
		if ptr.Deref(container.RestartPolicy, "") != core.ContainerRestartPolicyAlways {
			checkOwnRestartPolicy(p, container.RestartPolicy)
			forbid(p, &container, "needs restartPolicy: Always in an init container", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
			p.from(initResizePolicyChecked).child("resizePolicy").refuseIf(
				slices.ContainsFunc(container.ResizePolicy, func(r core.ContainerResizePolicy) bool { return r.RestartPolicy == core.RestartContainer }),
				"can have RestartContainer only with restartPolicy: Always in an init container")
		} else if p.minor >= containerRestartRules {
			forbid(p.before(restartAllContainersOnContainerExits), &container, "cannot go with restartPolicy: Always in an init container", "restartPolicyRules")
		}
	}
}

// checkOwnRestartPolicy is for a container that is no sidecar. Kubernetes 1.34 drops its policy, and later releases follow it.
func checkOwnRestartPolicy(p at, policy *core.ContainerRestartPolicy) {
	if policy != nil {
		p.before(containerRestartRules).child("restartPolicy").record(Fault{
			Class: Invalid, Refused: p.minor < containerRestartRules-1, Message: "can only be Always, in an init container", Remedy: "set the Pod's restartPolicy",
		})
	}
}
