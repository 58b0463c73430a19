package helmchart

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"
)

// helmsAPIs returns what helm template offers a chart on any cluster, but for those that only the other Helm has.
// The libraries would list the APIs of the client-go that is linked here, and not of the one that each program was built with.
func helmsAPIs(lacking ...string) []string {
	return slices.DeleteFunc(strings.Fields(`
		v1
		admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 admissionregistration.k8s.io/v1beta1
		internal.apiserver.k8s.io/v1alpha1
		apps/v1 apps/v1beta1 apps/v1beta2
		authentication.k8s.io/v1 authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1
		authorization.k8s.io/v1 authorization.k8s.io/v1beta1
		autoscaling/v1 autoscaling/v2 autoscaling/v2beta1 autoscaling/v2beta2
		batch/v1 batch/v1beta1
		certificates.k8s.io/v1 certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1
		coordination.k8s.io/v1alpha2 coordination.k8s.io/v1beta1 coordination.k8s.io/v1
		discovery.k8s.io/v1 discovery.k8s.io/v1beta1
		events.k8s.io/v1 events.k8s.io/v1beta1
		extensions/v1beta1
		flowcontrol.apiserver.k8s.io/v1 flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3
		networking.k8s.io/v1 networking.k8s.io/v1beta1
		node.k8s.io/v1 node.k8s.io/v1alpha1 node.k8s.io/v1beta1
		policy/v1 policy/v1beta1
		rbac.authorization.k8s.io/v1 rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1
		resource.k8s.io/v1 resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3
		scheduling.k8s.io/v1alpha1 scheduling.k8s.io/v1alpha2 scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1
		storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1
		storagemigration.k8s.io/v1alpha1 storagemigration.k8s.io/v1beta1
		apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1
	`), func(api string) bool { return slices.Contains(lacking, api) })
}

// clustersAPIs returns what Argo CD passes to Helm of the release's cluster: the stable
// APIs of its version, as group/version and group/version/Kind, and the release's own.
func (r Release) clustersAPIs() ([]string, error) {
	kubernetes, err := version.ParseGeneric(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("reading the Kubernetes version %q: %w", r.KubeVersion, err)
	}
	apis := []string{"apiextensions.k8s.io/v1/CustomResourceDefinition", "apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if strings.ContainsAny(kind.Version, "a_") {
			continue
		}
		object, isObject := reflect.TypeAssert[metav1.Object](reflect.New(goType))
		since := 0
		if life, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, since = life.APILifecycleIntroduced()
		}
		if api := kind.GroupVersion().String(); isObject && since <= int(kubernetes.Minor()) {
			apis = append(apis, api, api+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return append(slices.Compact(apis), r.APIVersions...), nil
}
