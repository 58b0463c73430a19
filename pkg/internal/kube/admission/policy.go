package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Policy is a ValidatingAdmissionPolicy. It runs the server's compiler and evaluator, but not
// the plugin around them, whose informers would add to the start-up time of every command.
type Policy struct {
	Spec registrationv1.ValidatingAdmissionPolicySpec

	conditions, validations cel.ConditionEvaluator
}

// expression is one of a policy's. Only that of a variable has a name.
type expression struct{ name, text string }

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (expression) ReturnTypes() []*celgo.Type { return []*celgo.Type{celgo.AnyType} }

// Compile leaves an expression that does not compile to fail when it is evaluated. So does one that asks the authorizer.
func Compile(spec registrationv1.ValidatingAdmissionPolicySpec) (Policy, error) {
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return Policy{}, err
	}
	declared := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil}
	for _, variable := range spec.Variables {
		compiler.CompileAndStoreVariable(expression{variable.Name, variable.Expression}, declared, environment.StoredExpressions)
	}
	var conditions, validations []cel.ExpressionAccessor
	for _, condition := range spec.MatchConditions {
		conditions = append(conditions, expression{text: condition.Expression})
	}
	for _, validation := range spec.Validations {
		validations = append(validations, expression{text: validation.Expression})
	}
	return Policy{
		Spec: spec, conditions: compiler.CompileCondition(conditions, declared, environment.StoredExpressions),
		validations: compiler.CompileCondition(validations, declared, environment.StoredExpressions),
	}, nil
}

// Object is a typed or an unstructured one.
type Object interface {
	runtime.Object
	metav1.Object
}

// Request asks for an object to be created. Who asks is not known.
type Request struct {
	Kind           schema.GroupVersionKind
	Resource, Name string
	// Namespace is nil for an object that has none.
	Namespace *corev1.Namespace
	// Object is called only if a policy may be about it.
	Object func() Object
	// IsNamespaceKnown is false if someone else creates the namespace, and may have labelled it.
	IsNamespaceKnown bool
	// CRD is that of a custom resource, if it is known.
	CRD *manifest.Outline
}

func (r Request) attributes(object runtime.Object) admission.Attributes {
	namespace := cmp.Or(r.Namespace, new(corev1.Namespace)).Name
	return admission.NewAttributesRecord(object, nil, r.Kind, namespace, r.Name, r.Kind.GroupVersion().WithResource(r.Resource), "", admission.Create, nil, false, nil)
}

// Matches reports whether the constraints of a policy, or those of a binding, take in the request.
func (r Request) Matches(match *registrationv1.MatchResources) bool {
	if match == nil {
		return true
	}
	lists := func(rule registrationv1.NamedRuleWithOperations) bool {
		matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: r.attributes(nil)}
		return matcher.Matches() && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.Name))
	}
	if slices.ContainsFunc(match.ExcludeResourceRules, lists) || (len(match.ResourceRules) > 0 && !slices.ContainsFunc(match.ResourceRules, lists)) {
		return false
	}
	own := r.Object().GetLabels()
	if r.Namespace != nil {
		return selects(match.NamespaceSelector, r.Namespace.Labels) && selects(match.ObjectSelector, own)
	}
	return (r.Kind.Kind != "Namespace" || selects(match.NamespaceSelector, own)) && selects(match.ObjectSelector, own)
}

// Validate holds a request that matches against the policy. The answer is not known if it hangs on what
// only the server has: the user, the authorizer or a key that is added later.
func (p Policy) Validate(ctx context.Context, request Request, params runtime.Object) (refusal string, isKnown bool) {
	var conditions []string
	for _, condition := range p.Spec.MatchConditions {
		conditions = append(conditions, condition.Expression)
	}
	met := evaluate(ctx, p.conditions, request, params)
	if unmet := slices.IndexFunc(met, func(result cel.EvaluationResult) bool { return result.EvalResult == types.False }); unmet >= 0 {
		return "", !request.asksForLater(p.withVariables(conditions[unmet]))
	} else if slices.ContainsFunc(met, func(result cel.EvaluationResult) bool { return result.EvalResult != types.True }) {
		return "", false
	}
	asked, isKnown := strings.Join(conditions, "\n")+"\n", true
	for i, result := range evaluate(ctx, p.validations, request, params) {
		validation := p.Spec.Validations[i]
		_, absent, lacksKey := strings.Cut(fmt.Sprint(result.Error), "no such key: ")
		switch {
		case result.EvalResult == types.True, lacksKey && ptr.Deref(p.Spec.FailurePolicy, registrationv1.Fail) == registrationv1.Ignore:
		case (result.EvalResult != types.False && !lacksKey) || request.asksForLater(p.withVariables(asked+validation.Expression)):
			isKnown = false
		case lacksKey && strings.Contains(p.withVariables(validation.Expression), absent):
			return "there is no " + absent + " for this to read: " + validation.Expression, true
		default:
			// A messageExpression could quote a secret, and so could an error.
			return cmp.Or(validation.Message, "this is not true: "+validation.Expression), true
		}
	}
	return "", isKnown
}

// withVariables appends to expressions those of the variables that they use. A variable can use only earlier ones.
func (p Policy) withVariables(expressions string) string {
	for _, variable := range slices.Backward(p.Spec.Variables) {
		if strings.Contains(expressions, "variables."+variable.Name) {
			expressions += "\n" + variable.Expression
		}
	}
	return expressions
}

// evaluate returns a result for each expression, or a single failed one if their budget runs out.
func evaluate(ctx context.Context, expressions cel.ConditionEvaluator, request Request, params runtime.Object) []cel.EvaluationResult {
	object := request.Object()
	attributes := &admission.VersionedAttributes{Attributes: request.attributes(object), VersionedKind: request.Kind, VersionedObject: admission.NewLazyObject(object)}
	asked := cel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(attributes.GetResource()), metav1.GroupVersionKind(request.Kind))
	results, _, err := expressions.ForInput(ctx, attributes, asked, cel.OptionalVariableBindings{VersionedParams: params}, request.Namespace, celconfig.RuntimeCELCostBudget)
	if err != nil {
		return []cel.EvaluationResult{{Error: err}}
	}
	return results
}
