package admission

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// addedLater returns the keys that an object of a kind may gain on its way to a policy, beyond those of
// update.SetDefaults: from its deployer or controller, the server's defaults, and the admission plugins.
func addedLater(kind string) []string {
	const anyKind = "userInfo uid creationTimestamp generation managedFields status " +
		"app.kubernetes.io/managed-by app.kubernetes.io/instance argocd.argoproj.io/tracking-id kubectl.kubernetes.io/last-applied-configuration " +
		"meta.helm.sh/release-name meta.helm.sh/release-namespace helm.toolkit.fluxcd.io/name helm.toolkit.fluxcd.io/namespace "
	const job = "backoffLimit suspend podReplacementPolicy manualSelector selector "
	return strings.Fields(anyKind + map[string]string{
		"Pod": "serviceAccountName tolerations priority priorityClassName preemptionPolicy overhead pod-template-hash controller-revision-hash " +
			"job-name batch.kubernetes.io/job-name statefulset.kubernetes.io/pod-name apps.kubernetes.io/pod-index",
		"Deployment":              "replicas revisionHistoryLimit progressDeadlineSeconds maxSurge maxUnavailable",
		"StatefulSet":             "replicas revisionHistoryLimit partition persistentVolumeClaimRetentionPolicy",
		"DaemonSet":               "revisionHistoryLimit type maxSurge maxUnavailable",
		"Job":                     job,
		"CronJob":                 job + "concurrencyPolicy successfulJobsHistoryLimit failedJobsHistoryLimit",
		"Service":                 "type protocol targetPort nodePort clusterIP ipFamilies ipFamilyPolicy sessionAffinity internalTrafficPolicy externalTrafficPolicy",
		"PersistentVolumeClaim":   "storageClassName finalizers",
		"Ingress":                 "ingressClassName",
		"NetworkPolicy":           "policyTypes protocol",
		"HorizontalPodAutoscaler": "minReplicas metrics",
	}[kind])
}

// defaultedIn returns the names of the properties that have a default, anywhere in a CRD.
func defaultedIn(node *yaml.Node) (names []string) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && yamldoc.Lookup(child, "default") != nil {
			names = append(names, node.Content[i-1].Value)
		}
		names = append(names, defaultedIn(child)...)
	}
	return names
}

// asksForLater reports whether expressions name what is not known, or a key that the request's object lacks so far and may yet gain.
func (r Request) asksForLater(expressions string) bool {
	if (!r.IsNamespaceKnown && strings.Contains(expressions, "namespaceObject")) || (r.CRD == nil && manifest.IsCustom(r.Kind.Group) && strings.Contains(expressions, "spec")) {
		return true
	}
	keys, later := r.keys(), addedLater(r.Kind.Kind)
	if r.CRD != nil {
		later = append(later, defaultedIn(r.CRD.Whole().Place.Node)...)
	}
	return slices.ContainsFunc(later, func(key string) bool {
		return !keys[key] && strings.Contains(expressions, key) && regexp.MustCompile(`[.?'"]`+regexp.QuoteMeta(key)+`\b`).MatchString(expressions)
	})
}

// keys returns those of the object, at any depth.
func (r Request) keys() map[string]bool {
	keys := map[string]bool{}
	var visit func(value any)
	visit = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			for key, entry := range value {
				keys[key] = keys[key] || entry != nil
				visit(entry)
			}
		}
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(r.Object()) // the policy has been given the same
	visit(fields)
	return keys
}
