package schema

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func containerRules() []rule {
	return []rule{
		enum[core.PullPolicy]("Always", "IfNotPresent", "Never"),
		enum[core.Protocol]("TCP", "UDP", "SCTP"),
		enum[core.URIScheme]("HTTP", "HTTPS"),
		enum[core.TerminationMessagePolicy]("File", "FallbackToLogsOnError"),
		enum[core.ContainerRestartPolicy]("Always", "OnFailure", "Never"),
		enum[core.ResourceResizeRestartPolicy]("NotRequired", "RestartContainer"),
		on(fields{"name": required(dnsLabel()), "image": required()}, checkProbes, checkRestartRules, func(p at, container *core.Container) {
			distinct(p.child("ports"), container.Ports, "name", func(port core.ContainerPort) string { return port.Name })
		}),
		on[core.ContainerPort](fields{"name": text(validation.IsValidPortName), "containerPort": required(portNumber()), "hostPort": portNumber()}),
		on[core.ContainerResizePolicy](fields{"resourceName": required(oneOf("cpu", "memory")), "restartPolicy": required()}),

		on(fields{"name": required(variableName())}, atMostOne[core.EnvVar]("value", "valueFrom")),
		union[core.EnvVarSource](),
		on[core.EnvVarSource](fields{"fieldRef": podField(
			"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
		)}),
		on(fields{"prefix": variableName()}, exactlyOne[core.EnvFromSource]("configMapRef", "secretRef")),
		on[core.ConfigMapEnvSource](fields{"name": required(dnsName())}),
		on[core.SecretEnvSource](fields{"name": required(dnsName())}),
		on[core.ConfigMapKeySelector](fields{"name": required(dnsName()), "key": required(dataKey())}),
		on[core.SecretKeySelector](fields{"name": required(dnsName()), "key": required(dataKey())}),
		on[core.FileKeySelector](fields{
			"volumeName": required(), "path": required(pathWithoutBacksteps()), "key": required(text(validation.IsRelaxedEnvVarName)),
		}).from(envFiles),
		on[core.ObjectFieldSelector](fields{"apiVersion": oneOf("v1"), "fieldPath": required()}),
		on(fields{"resource": required()}, checkResourceField),

		union[core.ProbeHandler](),
		union[core.LifecycleHandler](),
		on[core.Probe](fields{
			"initialDelaySeconds": atLeast(0), "timeoutSeconds": atLeast(0), "periodSeconds": atLeast(0), "successThreshold": atLeast(0),
			"failureThreshold": atLeast(0), "terminationGracePeriodSeconds": atLeast(1),
		}),
		on[core.ExecAction](fields{"command": required()}),
		on[core.HTTPGetAction](fields{"port": required(portNumberOrName())}),
		on[core.HTTPHeader](fields{"name": required(text(validation.IsHTTPHeaderName))}),
		on[core.TCPSocketAction](fields{"port": required(portNumberOrName())}),
		on[core.GRPCAction](fields{"port": required(portNumber())}),
		on(fields{"seconds": atLeast(0)}, func(p at, sleep *core.SleepAction) {
			p.before(podLifecycleSleepActionAllowZero).child("seconds").refuseIf(sleep.Seconds == 0, "must be over 0")
		}),
		on(nil, checkSleep),
	}
}

func variableName() check {
	return relaxed(relaxedEnvironmentVariableValidation, validation.IsEnvVarName, validation.IsRelaxedEnvVarName)
}

// podField admits the given paths, and any single label or annotation.
func podField(paths ...string) check {
	return each(func(p at, selector core.ObjectFieldSelector) {
		p = p.child("fieldPath")
		base, key, isSubscript := strings.Cut(selector.FieldPath, "['")
		if key, isClosed := strings.CutSuffix(key, "']"); isSubscript && isClosed && (base == "metadata.labels" || base == "metadata.annotations") {
			p.refuseText(key, validation.IsQualifiedName(strings.ToLower(key)))
		} else if selector.FieldPath != "" {
			p.refuseUnlisted(selector.FieldPath, paths)
		}
	})
}

func checkEnvFiles(p at, container *core.Container, volumes []core.Volume) {
	for i, variable := range container.Env {
		if file := ptr.Deref(variable.ValueFrom, core.EnvVarSource{}).FileKeyRef; file != nil && file.VolumeName != "" {
			// A volume without a type is an emptyDir.
			isIt := func(v core.Volume) bool {
				return v.Name == file.VolumeName && (v.EmptyDir != nil || v.VolumeSource == core.VolumeSource{})
			}
			p.child("env").index(i).child("valueFrom", "fileKeyRef", "volumeName").refuseIf(!slices.ContainsFunc(volumes, isIt), "must name an emptyDir volume of the Pod")
		}
	}
}

func checkResourceField(p at, selector *core.ResourceFieldSelector) {
	side, name, _ := strings.Cut(selector.Resource, ".")
	isKnown := (side == "limits" || side == "requests") && isStandardResource(core.ResourceName(name))
	p.child("resource").refuseIf(!isKnown && selector.Resource != "", "must be limits. or requests. and then cpu, memory, ephemeral-storage or hugepages-SIZE")
	divisors := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if name == "cpu" {
		divisors = []string{"1", "1m"}
	}
	if !selector.Divisor.IsZero() {
		p.child("divisor").refuseUnlisted(selector.Divisor.String(), divisors)
	}
}

func checkProbes(p at, container *core.Container) {
	for name, probe := range map[string]*core.Probe{"livenessProbe": container.LivenessProbe, "startupProbe": container.StartupProbe} {
		p.child(name, "successThreshold").refuseIf(probe != nil && probe.SuccessThreshold > 1, "must be 1")
	}
	if container.ReadinessProbe != nil {
		forbid(p.child("readinessProbe"), container.ReadinessProbe, "is not for a readiness probe", "terminationGracePeriodSeconds")
	}
}

func checkRestartRules(p at, container *core.Container) {
	if p.minor < containerRestartRules {
		return // they are dropped
	}
	p.child("restartPolicy").refuseIf(container.RestartPolicy == nil && len(container.RestartPolicyRules) > 0, "is required with restartPolicyRules")
	for i, rule := range container.RestartPolicyRules {
		p := p.child("restartPolicyRules").index(i)
		p.child("action").refuseUnlisted(string(rule.Action), []string{"Restart", "RestartAllContainers"})
		p.before(restartAllContainersOnContainerExits).child("action").refuseIf(rule.Action == "RestartAllContainers", "can only be Restart")
		if p.child("exitCodes").refuseIf(rule.ExitCodes == nil, "is required"); rule.ExitCodes != nil {
			p.child("exitCodes", "operator").refuseUnlisted(string(rule.ExitCodes.Operator), []string{"In", "NotIn"})
		}
	}
}

func checkSleep(p at, pod *core.PodSpec) {
	grace := ptr.Deref(pod.TerminationGracePeriodSeconds, core.DefaultTerminationGracePeriodSeconds)
	p.child("containers").refuseIf(slices.ContainsFunc(pod.Containers, func(c core.Container) bool {
		return c.Lifecycle != nil && c.Lifecycle.PreStop != nil && c.Lifecycle.PreStop.Sleep != nil && c.Lifecycle.PreStop.Sleep.Seconds > grace
	}), "cannot have a lifecycle.preStop.sleep that is longer than terminationGracePeriodSeconds")
}
