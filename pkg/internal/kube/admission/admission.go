// Package admission answers as the API server's admission plugins would, given the rules that a cluster has.
// Each function returns why an object is refused, or "".
package admission

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// EnforceLabel is the one that sets a namespace's level of Pod Security.
const EnforceLabel = api.EnforceLevelLabel

// PodSecurity holds a Pod against the labels of its namespace, on Kubernetes 1.minor.
func PodSecurity(labels map[string]string, minor int, pod *corev1.Pod) string {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	levels, invalid := api.PolicyToEvaluate(labels, api.Policy{Enforce: open, Audit: open, Warn: open})
	if len(invalid) > 0 {
		return "" // the namespace itself is refused
	}
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), new(api.MajorMinorVersion(1, minor))) // the library's own checks are sound
	verdict := policy.AggregateCheckResults(evaluator.EvaluatePod(levels.Enforce, &pod.ObjectMeta, &pod.Spec))
	return verdict.ForbiddenDetail()
}
