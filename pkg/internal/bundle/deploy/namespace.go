package deploy

import "maps"

// NamespaceObject is a Namespace as a manifest.
type NamespaceObject struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name        string            `yaml:"name"`
		Labels      map[string]string `yaml:"labels,omitempty"`
		Annotations map[string]string `yaml:"annotations,omitempty"`
	} `yaml:"metadata"`
}

// LabelledNamespaces returns, by name, the namespaces to which argocd blocks give labels or annotations.
func LabelledNamespaces(b Bundle) map[string]NamespaceObject {
	namespaces := map[string]NamespaceObject{}
	for _, component := range b.Components {
		block := component.ArgoCD
		if len(block.NamespaceLabels)+len(block.NamespaceAnnotations) == 0 {
			continue
		}
		namespace, found := namespaces[component.Namespace]
		if !found {
			namespace.APIVersion, namespace.Kind, namespace.Metadata.Name = "v1", "Namespace", component.Namespace
			namespace.Metadata.Labels, namespace.Metadata.Annotations = map[string]string{}, map[string]string{}
		}
		maps.Copy(namespace.Metadata.Labels, block.NamespaceLabels)
		maps.Copy(namespace.Metadata.Annotations, block.NamespaceAnnotations)
		namespaces[component.Namespace] = namespace
	}
	return namespaces
}
