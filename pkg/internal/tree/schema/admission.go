package schema

import (
	"slices"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/utils/ptr"
)

func admissionRules() []rule {
	filled := each(func(p at, item string) { p.refuseIf(item == "", "cannot be empty") })
	hook := fields{
		"name":                    required(each(func(p at, name string) { p.add(validation.IsFullyQualifiedName(p.path, name)) })),
		"admissionReviewVersions": text(validation.IsDNS1035Label),
		"sideEffects":             required(oneOf("None", "NoneOnDryRun")), "timeoutSeconds": between(1, 30),
	}
	return []rule{
		enum[admission.FailurePolicyType]("Fail", "Ignore"),
		enum[admission.MatchPolicyType]("Exact", "Equivalent"),
		enum[admission.ReinvocationPolicyType]("Never", "IfNeeded"),
		enum[admission.OperationType]("CREATE", "UPDATE", "DELETE", "CONNECT", "*"),
		enum[admission.ScopeType]("Cluster", "Namespaced", "*"),
		enum[admission.ValidationAction]("Deny", "Warn", "Audit"),
		enum[admission.ParameterNotFoundActionType]("Allow", "Deny"),
		on(nil, func(p at, config *admission.ValidatingWebhookConfiguration) {
			distinct(p.child("webhooks"), config.Webhooks, "name", func(hook admission.ValidatingWebhook) string { return hook.Name })
		}),
		on(nil, func(p at, config *admission.MutatingWebhookConfiguration) {
			distinct(p.child("webhooks"), config.Webhooks, "name", func(hook admission.MutatingWebhook) string { return hook.Name })
		}),
		on(hook, func(p at, hook *admission.ValidatingWebhook) { checkReviewVersions(p, hook.AdmissionReviewVersions) }),
		on(hook, func(p at, hook *admission.MutatingWebhook) { checkReviewVersions(p, hook.AdmissionReviewVersions) }),
		on(fields{
			"url": each(func(p at, url string) { p.add(webhook.ValidateWebhookURL(p.path, url, true)) }),
			"service": each(func(p at, s admission.ServiceReference) {
				p.add(webhook.ValidateWebhookService(p.path, s.Namespace, s.Name, s.Path, ptr.Deref(s.Port, 443)))
			}),
		}, exactlyOne[admission.WebhookClientConfig]("url", "service")),
		on(fields{"operations": required(filled), "apiGroups": required(), "apiVersions": required(filled), "resources": required(filled)}, func(p at, rule *admission.RuleWithOperations) {
			checkWildcard(p.child("operations"), rule.Operations, "*")
			checkWildcard(p.child("apiGroups"), rule.APIGroups, "*")
			checkWildcard(p.child("apiVersions"), rule.APIVersions, "*")
			checkWildcard(p.child("resources"), rule.Resources, "*/*")
		}),
		on[admission.MatchCondition](fields{"name": required(qualifiedName()), "expression": required(expression())}),

		on(fields{"matchConstraints": required()}, func(p at, spec *admission.ValidatingAdmissionPolicySpec) {
			p.child("matchConstraints", "resourceRules").refuseIf(spec.MatchConstraints != nil && len(spec.MatchConstraints.ResourceRules) == 0, "is required")
			p.refuseIf(len(spec.Validations)+len(spec.AuditAnnotations) == 0, "needs validations or auditAnnotations")
		}),
		on[admission.Validation](fields{"expression": required(expression()), "messageExpression": expression(), "reason": oneOf("Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge")}),
		on[admission.Variable](fields{"name": required(), "expression": required(expression())}),
		on[admission.ParamKind](fields{"apiVersion": required(), "kind": required()}),
		on(fields{"parameterNotFoundAction": required()}, exactlyOne[admission.ParamRef]("name", "selector")),
		on(fields{"policyName": required(dnsName()), "validationActions": required(filled)}, func(p at, spec *admission.ValidatingAdmissionPolicyBindingSpec) {
			distinct(p.child("validationActions"), spec.ValidationActions, "action", func(action admission.ValidationAction) string { return string(action) })
			p.child("validationActions").refuseIf(slices.Contains(spec.ValidationActions, admission.Deny) && slices.Contains(spec.ValidationActions, admission.Warn),
				"cannot have both Deny and Warn")
		}),

		on(fields{
			"matchConstraints": required(each(checkMutatedOperations)), "mutations": required(), "reinvocationPolicy": required(),
		}, func(p at, spec *admission.MutatingAdmissionPolicySpec) {
			p.child("matchConstraints", "resourceRules").refuseIf(spec.MatchConstraints != nil && len(spec.MatchConstraints.ResourceRules) == 0, "is required")
		}),
		on(fields{"patchType": required(oneOf("JSONPatch", "ApplyConfiguration"))}, func(p at, mutation *admission.Mutation) {
			patches := given(mutation, "jsonPatch", "applyConfiguration")
			p.refuseIf(!slices.EqualFunc(patches, []string{string(mutation.PatchType)}, strings.EqualFold), "needs the field that its patchType names, and no other")
		}),
		on[admission.JSONPatch](fields{"expression": required(expression())}),
		on[admission.ApplyConfiguration](fields{"expression": required(expression())}),
		on[admission.MutatingAdmissionPolicyBindingSpec](fields{"policyName": required(dnsName()), "matchResources": each(checkMutatedOperations)}),

		on(nil, func(p at, meta *metav1.ObjectMeta) {
			p.from(manifestBasedAdmissionControlConfig).child("name").refuseIf(p.Object.Group() == admission.GroupName && strings.HasSuffix(meta.Name, ".static.k8s.io"),
				"cannot end with .static.k8s.io")
		}),
	}
}

func checkMutatedOperations(p at, match admission.MatchResources) {
	for i, rule := range match.ResourceRules {
		p.child("resourceRules").index(i).child("operations").refuseIf(slices.Contains(rule.Operations, admission.Delete), "cannot have DELETE, which has no object to mutate")
	}
}

func checkReviewVersions(p at, versions []string) {
	distinct(p.child("admissionReviewVersions"), versions, "version", func(version string) string { return version })
	p.child("admissionReviewVersions").refuseIf(!slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1"), "needs v1 or v1beta1")
}

func checkWildcard[T ~string](p at, items []T, wildcard T) {
	p.refuseIf(len(items) > 1 && slices.Contains(items, wildcard), "cannot have "+string(wildcard)+" and another")
}
