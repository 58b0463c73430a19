package application

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// SettingsName is that of the ConfigMap with Argo CD's settings.
const SettingsName = "argocd-cm"

// SecretTypeLabel marks a Secret that declares a cluster or a repository.
const SecretTypeLabel = "argocd.argoproj.io/secret-type" //nolint:gosec // it is a label

// IsSettings reports whether an object is that ConfigMap.
func IsSettings(kind, name string) bool { return kind == "ConfigMap" && name == SettingsName }

// Namespaces returns the patterns in a value of the parameter application.namespaces, which may still have its quotes.
func Namespaces(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`, "'`, r) })
}

// Settings is the part of that ConfigMap that is read from JSON.
type Settings struct {
	Data map[string]string `json:"data"`
}

// IsReadKey reports whether aicr reads a key of that ConfigMap. None of those holds a secret.
func IsReadKey(key string) bool {
	return strings.HasPrefix(key, "resource.customizations.health.") ||
		slices.Contains([]string{"resource.customizations", "resource.exclusions", "resource.inclusions", "kustomize.buildOptions", "globalProjects"}, key)
}

// HealthCheck returns the script for a kind, under either key that Argo CD reads.
func (s Settings) HealthCheck(group, kind string) string {
	var byKind map[string]struct {
		Script string `json:"health.lua"`
	}
	_ = yaml.Unmarshal([]byte(s.Data["resource.customizations"]), &byKind) // what Argo CD cannot read holds no check
	return cmp.Or(s.Data["resource.customizations.health."+strings.TrimPrefix(group+"_"+kind, "_")], byKind[path.Join(group, kind)].Script)
}
