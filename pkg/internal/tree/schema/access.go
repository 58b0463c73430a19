package schema

import (
	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func accessRules() []rule {
	return []rule{
		on(fields{"verbs": required()}, checkPolicyRule),
		on[rbac.AggregationRule](fields{"clusterRoleSelectors": required()}),
		on(fields{"apiGroup": oneOf(rbac.GroupName), "kind": required(oneOf("Role", "ClusterRole")), "name": required(pathSegment())}, func(p at, role *rbac.RoleRef) {
			p.child("kind").refuseIf(role.Kind == "Role" && p.Object.Kind == "ClusterRoleBinding", "must be ClusterRole")
		}),
		on(fields{"kind": required(oneOf("ServiceAccount", "User", "Group")), "name": required()}, checkSubject),
	}
}

func checkPolicyRule(p at, rule *rbac.PolicyRule) {
	if len(rule.NonResourceURLs) > 0 {
		p.child("nonResourceURLs").refuseIf(p.Object.Kind == "Role", "is only for a ClusterRole")
		forbid(p, rule, "cannot go with nonResourceURLs", "apiGroups", "resources", "resourceNames")
		return
	}
	p.child("apiGroups").refuseIf(len(rule.APIGroups) == 0, `is required; the core group is ""`)
	p.child("resources").refuseIf(len(rule.Resources) == 0, "is required")
}

func checkSubject(p at, subject *rbac.Subject) {
	if subject.Kind != rbac.ServiceAccountKind {
		p.child("apiGroup").refuseIf(subject.APIGroup != "" && subject.APIGroup != rbac.GroupName, "must be "+rbac.GroupName)
		return
	}
	if subject.Name != "" {
		p.child("name").refuseText(subject.Name, validation.IsDNS1123Subdomain(subject.Name))
	}
	p.child("apiGroup").refuseIf(subject.APIGroup != "", "must be empty for a ServiceAccount")
	p.child("namespace").refuseIf(subject.Namespace == "" && p.Object.Kind == "ClusterRoleBinding", "is required for a ServiceAccount")
}
