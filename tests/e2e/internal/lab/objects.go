//go:build e2e

package lab

import (
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/discovery"
)

// Objects holds Kubernetes objects under "Kind namespace/name", or "Kind name" if they have no namespace.
type Objects map[string]*unstructured.Unstructured

func (o Objects) add(object *unstructured.Unstructured) {
	o[object.GetKind()+" "+path.Join(object.GetNamespace(), object.GetName())] = object
}

// ParseObjects reads a stream of YAML or JSON documents.
func ParseObjects(t *testing.T, text string) Objects {
	t.Helper()
	objects := Objects{}
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if object != nil {
			objects.add(object)
		}
	}
}

// Objects returns everything in the cluster, but for what Kubernetes keeps for itself.
func (c *Cluster) Objects(t *testing.T) Objects {
	t.Helper()
	return c.ObjectsIn(t, metav1.NamespaceAll)
}

// ObjectsIn is like Objects, for one namespace.
func (c *Cluster) ObjectsIn(t *testing.T, namespace string) Objects {
	t.Helper()
	discover := c.discovery.ServerPreferredNamespacedResources
	if namespace == metav1.NamespaceAll {
		discover = c.discovery.ServerPreferredResources
	}
	lists, err := discover()
	requireDiscovered(t, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "create"}}, lists))
	require.NoError(t, err)
	bookkeeping := []string{"events", "leases", "flowschemas", "prioritylevelconfigurations", "ipaddresses", "servicecidrs"}
	objects := Objects{}
	for resource := range resources {
		if !slices.Contains(bookkeeping, resource.Resource) {
			maps.Copy(objects, c.list(t, resource, namespace))
		}
	}
	return objects.Where(func(object *unstructured.Unstructured) bool { return !isAutomatic(object) })
}

// isAutomatic is true for what Kubernetes adds by itself, for each namespace, for each CRD or soon after it starts.
func isAutomatic(object *unstructured.Unstructured) bool {
	names := []string{"ServiceAccount default", "ConfigMap extension-apiserver-authentication", "ConfigMap kube-apiserver-legacy-service-account-token-tracking"}
	return slices.Contains(names, object.GetKind()+" "+object.GetName()) ||
		object.GetLabels()["kube-aggregator.kubernetes.io/automanaged"]+object.GetLabels()["kubernetes.io/bootstrapping"] != ""
}

func (c *Cluster) list(t *testing.T, resource schema.GroupVersionResource, namespace string) Objects {
	t.Helper()
	objects := Objects{}
	list, err := c.client.Resource(resource).Namespace(namespace).List(t.Context(), metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return objects // Its CRD has just been deleted.
	}
	require.NoError(t, err)
	for i := range list.Items {
		objects.add(&list.Items[i])
	}
	return objects
}

// Where returns the objects that keep accepts.
func (o Objects) Where(keep func(*unstructured.Unstructured) bool) Objects {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(_ string, object *unstructured.Unstructured) bool { return !keep(object) })
	return kept
}

// In returns the objects of a namespace.
func (o Objects) In(namespace string) Objects {
	return o.Where(func(object *unstructured.Unstructured) bool { return object.GetNamespace() == namespace })
}

// OfKind returns the objects of the given kinds.
func (o Objects) OfKind(kinds ...string) Objects {
	return o.Where(func(object *unstructured.Unstructured) bool { return slices.Contains(kinds, object.GetKind()) })
}

// Since returns the objects that earlier lacks.
func (o Objects) Since(earlier Objects) Objects {
	added := maps.Clone(o)
	maps.DeleteFunc(added, func(key string, _ *unstructured.Unstructured) bool { return earlier[key] != nil })
	return added
}

// Deployed leaves out what controllers derive, and the deployers' own records.
func (o Objects) Deployed() Objects {
	return o.Where(func(object *unstructured.Unstructured) bool {
		return len(object.GetOwnerReferences()) == 0 && object.GetKind() != "Application" && object.GetLabels()["owner"] != "helm"
	})
}

// Keys returns the objects' keys, sorted.
func (o Objects) Keys() []string { return slices.Sorted(maps.Keys(o)) }

// UIDs tells an object that was kept from one that was recreated.
func (o Objects) UIDs() map[string]types.UID {
	uids := map[string]types.UID{}
	for key, object := range o {
		uids[key] = object.GetUID()
	}
	return uids
}

// Field returns a field of an object that must exist, or nil.
func (o Objects) Field(t *testing.T, key string, fields ...string) any {
	t.Helper()
	require.Contains(t, o.Keys(), key)
	value, _, err := unstructured.NestedFieldNoCopy(o[key].Object, fields...)
	require.NoError(t, err)
	return value
}

// Without returns copies that lack the given fields. Labels and annotations that end up empty go too.
func (o Objects) Without(fields ...[]string) Objects {
	copies := Objects{}
	for key, object := range o {
		object = object.DeepCopy()
		for _, field := range fields {
			unstructured.RemoveNestedField(object.Object, field...)
		}
		if len(object.GetLabels()) == 0 {
			object.SetLabels(nil)
		}
		if len(object.GetAnnotations()) == 0 {
			object.SetAnnotations(nil)
		}
		copies[key] = object
	}
	return copies
}

// Label is the path of a label, for Field and Without.
func Label(name string) []string { return []string{"metadata", "labels", name} }

// Annotation is the path of an annotation, for Field and Without.
func Annotation(name string) []string { return []string{"metadata", "annotations", name} }
