package schema

import (
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/api/validation"
)

func (r *review) checkBuiltIn() {
	goType := r.goType()
	if goType == nil {
		return
	}
	typed, read := reflect.New(goType), fieldsOf
	if _, _, isCRD := r.Object.Defines(); isCRD {
		read = withoutLargeSchemas
	}
	if object, ok := reflect.TypeAssert[metav1.Object](typed); ok && r.top().decode(read(r.Object.Place.Node), object) {
		r.checkMetadata(object, nameRuleOf(r.Object.Kind))
		for i, finalizer := range object.GetFinalizers() {
			isKnown := finalizer == "kubernetes" || finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
			r.top().child("metadata", "finalizers").index(i).refuseIf(r.Object.Group() == "" && !isKnown && !strings.Contains(finalizer, "/"),
				"needs a domain, as in example.com/name")
		}
		r.top().applyRules(typed)
	}
}

// checkMetadata leaves a missing namespace alone, since the deployer fills it in.
func (r *review) checkMetadata(object metav1.Object, nameRule validation.ValidateNameFunc) {
	if object.GetName() == "" {
		const longestPrefix = 58
		object.SetName(object.GetGenerateName()[:min(longestPrefix, len(object.GetGenerateName()))] + "xxxxx")
	}
	r.top().add(validation.ValidateObjectMetaAccessor(object, object.GetNamespace() != "", nameRule, r.top().child("metadata").path))
}

func nameRuleOf(kind string) validation.ValidateNameFunc {
	switch kind {
	case "Namespace", "Service", "StatefulSet":
		return validation.NameIsDNSLabel
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "APIService", "CSIDriver",
		"CertificateSigningRequest", "ClusterTrustBundle", "Event", "IPAddress", "LeaseCandidate":
		return nameIsPathSegment
	}
	return validation.NameIsDNSSubdomain
}
