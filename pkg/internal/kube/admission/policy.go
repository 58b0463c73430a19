package admission

import (
	"cmp"
	"context"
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

// Validate holds a request that matches against the policy. The answer is not known if it hangs on an expression that
// fails, or that asks for what only the server has: the user, the authorizer or a key that is added later.
func (p Policy) Validate(ctx context.Context, request Request, params runtime.Object) (refusal string, isKnown bool) {
	if unmet, isKnown := firstFalse(ctx, p.conditions, request, params); unmet >= 0 || !isKnown {
		return "", unmet >= 0 && !request.asksForLater(p.withVariables(p.Spec.MatchConditions[unmet].Expression))
	}
	broken, isKnown := firstFalse(ctx, p.validations, request, params)
	if broken < 0 {
		return "", isKnown
	}
	asked := p.Spec.Validations[broken].Expression
	for _, condition := range p.Spec.MatchConditions {
		asked += "\n" + condition.Expression
	}
	if request.asksForLater(p.withVariables(asked)) {
		return "", false
	}
	// A messageExpression could quote a secret.
	return cmp.Or(p.Spec.Validations[broken].Message, "this is false: "+p.Spec.Validations[broken].Expression), true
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

// firstFalse returns the index of an expression that is false, or else -1 and whether all are true.
func firstFalse(ctx context.Context, expressions cel.ConditionEvaluator, request Request, params runtime.Object) (index int, areAllTrue bool) {
	object := request.Object()
	attributes := &admission.VersionedAttributes{Attributes: request.attributes(object), VersionedKind: request.Kind, VersionedObject: admission.NewLazyObject(object)}
	asked := cel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(attributes.GetResource()), metav1.GroupVersionKind(request.Kind))
	results, _, err := expressions.ForInput(ctx, attributes, asked, cel.OptionalVariableBindings{VersionedParams: params}, request.Namespace, celconfig.RuntimeCELCostBudget)
	return slices.IndexFunc(results, func(result cel.EvaluationResult) bool { return result.EvalResult == types.False }),
		err == nil && !slices.ContainsFunc(results, func(result cel.EvaluationResult) bool { return result.EvalResult != types.True })
}
