package manifest

import (
	"slices"
	"strings"
)

// IsCustom reports whether the kinds of an API group come from CRDs or add-ons, and not with Kubernetes.
// Many add-ons have a group under k8s.io too.
func IsCustom(group string) bool {
	builtIn := []string{
		"admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates", "coordination",
		"discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "lifecycle", "networking", "node", "rbac.authorization", "resource",
		"scheduling", "storage", "storagemigration",
	}
	name, isKubernetes := strings.CutSuffix(group, ".k8s.io")
	return strings.Contains(group, ".") && (!isKubernetes || !slices.Contains(builtIn, name))
}
