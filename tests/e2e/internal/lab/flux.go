//go:build e2e

package lab

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fluxVariable names a folder with source-controller, helm-controller and kustomize-controller, which nobody packages.
const fluxVariable = "AICR_E2E_FLUX"

// FluxNamespace holds Flux's objects.
const FluxNamespace = "flux-system"

// Flux is a cluster with Flux's controllers.
type Flux struct{ *Cluster }

// InstallFluxCRDs gives the cluster the kinds of Flux, and its namespace.
func (c *Cluster) InstallFluxCRDs(t *testing.T, namespace string) {
	t.Helper()
	var documents []string
	for _, crd := range ParseObjects(t, c.shell.Run(t, "flux", "install", "--export")).OfKind("CustomResourceDefinition") {
		text, err := json.Marshal(crd)
		require.NoError(t, err)
		documents = append(documents, string(text))
	}
	c.Apply(t, strings.Join(documents, "\n"))
	c.Kubectl(t, "create", "namespace", namespace)
	c.Kubectl(t, "wait", "--for=condition=Established", "--timeout=2m", "crd", "--all")
}

// StartFlux skips the test if there are no controllers. They run with their defaults, but look at a dependency every second.
func StartFlux(t *testing.T) Flux {
	t.Helper()
	dir := os.Getenv(fluxVariable)
	if dir == "" {
		t.Skip("set " + fluxVariable + " to a folder with Flux's controllers")
	}
	c := StartCluster(t)
	c.InstallFluxCRDs(t, FluxNamespace)
	shell, storage := c.shell.With("RUNTIME_NAMESPACE="+FluxNamespace, "KUBE_FEATURE_WatchListClient=false"), local(claimPort(t))
	for name, flags := range map[string][]string{
		"source-controller":    {"--storage-path=" + t.TempDir(), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"helm-controller":      nil,
		"kustomize-controller": {"--no-remote-bases"},
	} {
		shell.serve(t, name, filepath.Join(dir, name), append(flags, "--requeue-dependency=1s", "--metrics-addr=0", "--health-addr="+local(claimPort(t)))...)
	}
	return Flux{c}
}

// FluxObject is what tests ask of any object of Flux's.
type FluxObject struct {
	Metadata metav1.ObjectMeta
	Status   struct {
		ObservedGeneration     int64
		LastHandledReconcileAt string
		Conditions             []metav1.Condition
		// History is a HelmRelease's, newest first.
		History []struct {
			Version      int
			ChartVersion string
		}
	}
}

// Ready returns the condition of that name, or a zero one.
func (o FluxObject) Ready() metav1.Condition {
	if ready := meta.FindStatusCondition(o.Status.Conditions, "Ready"); ready != nil {
		return *ready
	}
	return metav1.Condition{}
}

// IsReady reports whether the controller has seen all that was asked of the object, and has done it.
func (o FluxObject) IsReady() bool {
	return o.Ready().Status == metav1.ConditionTrue && o.HasAnswered() && o.Status.ObservedGeneration == o.Metadata.Generation
}

// HasAnswered reports whether the controller has handled the last request to reconcile.
func (o FluxObject) HasAnswered() bool {
	return o.Status.LastHandledReconcileAt == o.Metadata.Annotations[requestAnnotation]
}

const requestAnnotation = "reconcile.fluxcd.io/requestedAt"

// List returns the objects of a kind, by name.
func (f Flux) List(t *testing.T, kind string) map[string]FluxObject {
	t.Helper()
	var list struct{ Items []FluxObject }
	require.NoError(t, json.Unmarshal([]byte(f.Kubectl(t, "get", kind, "--namespace="+FluxNamespace, "--output=json")), &list))
	objects := map[string]FluxObject{}
	for _, object := range list.Items {
		objects[object.Metadata.Name] = object
	}
	return objects
}

// AwaitEach waits until all objects of a kind are as wanted.
func (f Flux) AwaitEach(t *testing.T, kind, what string, is func(FluxObject) bool) {
	t.Helper()
	Await(t, "each "+kind+" "+what, func() error {
		for name, object := range f.List(t, kind) {
			if !is(object) {
				return fmt.Errorf("%s: %s: %s", name, object.Ready().Reason, object.Ready().Message)
			}
		}
		return nil
	})
}

// Reconcile has the controller look at the objects of a kind now, and waits until it has.
func (f Flux) Reconcile(t *testing.T, kind string, names ...string) {
	t.Helper()
	if names == nil {
		names = []string{"--all"}
	}
	// Flux takes away what kubectl's own field manager sets on an object that it applies.
	f.Kubectl(t, slices.Concat([]string{"annotate", kind, "--namespace=" + FluxNamespace, "--overwrite", "--field-manager=flux-client-side-apply"}, names, []string{requestAnnotation + "=" + rand.Text()})...)
	f.AwaitEach(t, kind, "has answered", FluxObject.HasAnswered)
}
