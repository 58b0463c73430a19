package snapshot

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Kinds, as Kind.group. The first two are in the header, and not among the objects.
const (
	nodeKind   = "Node"
	volumeKind = "PersistentVolume"
	CRDKind    = "CustomResourceDefinition.apiextensions.k8s.io"
)

// listing is a kind of which a snapshot has objects. It keeps no field that is not named here.
type listing struct {
	kind string
	// fields are dotted paths, with spaces between them.
	fields string
	// name, if set, is that of the only objects that are asked for.
	name string
}

func listings() []listing {
	return []listing{
		{kind: "Namespace", fields: "metadata.labels"},
		{kind: "ServiceAccount"},
		{kind: "ResourceQuota", fields: "spec"},
		{kind: "LimitRange", fields: "spec"},
		{kind: "PriorityClass.scheduling.k8s.io", fields: "value globalDefault"},
		{kind: "RuntimeClass.node.k8s.io", fields: "handler overhead scheduling"},
		{kind: "StorageClass.storage.k8s.io", fields: "provisioner volumeBindingMode"},
		{kind: "IngressClass.networking.k8s.io", fields: "spec.controller"},
		{kind: "DeviceClass.resource.k8s.io", fields: "spec.extendedResourceName"},
		{kind: "ValidatingAdmissionPolicy.admissionregistration.k8s.io", fields: "spec"},
		{kind: "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io", fields: "spec"},
		{kind: CRDKind, fields: "spec.group spec.names spec.scope spec.versions status.storedVersions"},
		{kind: "ConfigMap", name: application.SettingsName},
	}
}

// The annotations that are kept.
const (
	defaultClassAnnotation     = "storageclass.kubernetes.io/is-default-class"
	betaDefaultClassAnnotation = "storageclass.beta.kubernetes.io/is-default-class"
	// DefaultTolerationsAnnotation gives the Pods of a namespace tolerations.
	DefaultTolerationsAnnotation = "scheduler.alpha.kubernetes.io/defaultTolerations"
	argoCDOwner, helmOwner       = "argocd.argoproj.io/tracking-id", "meta.helm.sh/release-name"
)

// IsDefaultClass reports whether a StorageClass is that of the claims which name none.
func IsDefaultClass(class *manifest.Outline) bool {
	return class.Annotations[defaultClassAnnotation] == "true" || class.Annotations[betaDefaultClassAnnotation] == "true"
}

// OwnerOf returns the Application or the release that has deployed an object, or "".
func OwnerOf(object *manifest.Outline) string {
	// An operator may copy the annotation to what it makes, and then that names another object.
	if name, rest, _ := strings.Cut(object.Annotations[argoCDOwner], ":"); strings.Contains(rest, "/"+object.Kind+":") && strings.HasSuffix(rest, "/"+object.Name) {
		return name
	}
	return object.Annotations[helmOwner]
}

func (l listing) cutDown(whole unstructured.Unstructured) unstructured.Unstructured {
	kept := unstructured.Unstructured{Object: map[string]any{}}
	keep := func(path ...string) {
		if value, found, _ := unstructured.NestedFieldNoCopy(whole.Object, path...); found {
			_ = unstructured.SetNestedField(kept.Object, value, path...) // the path is one of maps
		}
	}
	for dotted := range strings.FieldsSeq("apiVersion kind metadata.name metadata.namespace " + l.fields) {
		keep(strings.Split(dotted, ".")...)
	}
	for _, name := range []string{defaultClassAnnotation, betaDefaultClassAnnotation, DefaultTolerationsAnnotation, argoCDOwner, helmOwner} {
		keep("metadata", "annotations", name)
	}
	if data, _ := whole.Object["data"].(map[string]any); application.IsSettings(whole.GetKind(), whole.GetName()) {
		for key := range data {
			if application.IsReadKey(key) {
				keep("data", key)
			}
		}
	}
	for _, version := range versionsOf(kept) {
		delete(version, "additionalPrinterColumns")
		dropDescriptions(version["schema"])
	}
	return kept
}

// versionsOf returns those of a CRD, to be changed in place.
func versionsOf(crd unstructured.Unstructured) (versions []map[string]any) {
	found, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	items, _ := found.([]any)
	for _, item := range items {
		if version, isMap := item.(map[string]any); isMap {
			versions = append(versions, version)
		}
	}
	return versions
}

// dropDescriptions takes out most of a schema's bytes. A property of that name is a map, and stays.
func dropDescriptions(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			dropDescriptions(item)
		}
	case map[string]any:
		maps.DeleteFunc(schema, func(key string, value any) bool {
			_, isText := value.(string)
			return key == "description" && isText
		})
		for key, value := range schema {
			if key != "default" && key != "enum" {
				dropDescriptions(value)
			}
		}
	}
}
