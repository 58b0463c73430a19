//go:build e2e

package lab

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/net"
)

// NotServed is the refusal of an object whose kind the server does not have.
const NotServed = "the kind is not served"

// Answer is what the API server says to an object.
type Answer struct {
	// Refusal is empty if it takes the object.
	Refusal string
	// Drops is set if it takes the object without some field.
	Drops bool
}

// DryRunner returns a function that offers an object to the namespace default, among the APIs that are served now.
func (c *Cluster) DryRunner(t *testing.T) func(object map[string]any, serverSide bool) Answer {
	t.Helper()
	_, lists, err := c.discovery.ServerGroupsAndResources()
	requireDiscovered(t, err)
	paths := map[[2]string]string{}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				paths[[2]string{list.GroupVersion, resource.Kind}] = collectionPath(list.GroupVersion, resource)
			}
		}
	}
	return func(fields map[string]any, serverSide bool) Answer {
		object := unstructured.Unstructured{Object: fields}
		path, isServed := paths[[2]string{object.GetAPIVersion(), object.GetKind()}]
		if !isServed {
			return Answer{Refusal: NotServed}
		}
		body, err := json.Marshal(fields)
		require.NoError(t, err)
		request := c.discovery.RESTClient().Post().AbsPath(path).SetHeader("Content-Type", "application/json")
		if serverSide {
			request = c.discovery.RESTClient().Patch(types.ApplyPatchType).AbsPath(path, object.GetName()).Param("force", "true")
		}
		result := request.Param("dryRun", "All").Param("fieldManager", "lab").Body(body).Do(t.Context())
		// The server validates before it looks for the name.
		if err := result.Error(); err != nil && !apierrors.IsAlreadyExists(err) {
			require.Implements(t, (*apierrors.APIStatus)(nil), err, "the server gave no answer: %v", err)
			return Answer{Refusal: err.Error()}
		}
		return Answer{Drops: slices.ContainsFunc(result.Warnings(), func(w net.WarningHeader) bool { return strings.Contains(w.Text, "unknown field") })}
	}
}

func collectionPath(groupVersion string, resource metav1.APIResource) string {
	path := "/apis/" + groupVersion
	if groupVersion == "v1" {
		path = "/api/v1"
	}
	if resource.Namespaced {
		path += "/namespaces/default"
	}
	return path + "/" + resource.Name
}
