package admission_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/admission"
)

func parse[T any](t *testing.T, text string) (typed T) {
	t.Helper()
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &typed))
	return typed
}

func TestAQuotaAddsUpPodsAndTheirLargestInitContainer(t *testing.T) {
	t.Parallel()
	quota := parse[corev1.ResourceQuotaSpec](t, "hard: {requests.cpu: 10}")
	pod := parse[*corev1.Pod](t, "spec: {initContainers: [{name: a, resources: {requests: {cpu: 3}}}], containers: [{name: b, resources: {requests: {cpu: 1}}}]}")
	used, refusal := admission.Quota(quota, nil, pod, 3)
	assert.Empty(t, refusal)
	_, refusal = admission.Quota(quota, used, pod, 1)
	assert.Equal(t, "requests.cpu would come to 12, and the most is 10", refusal)
}

func TestALimitRangeJudgesAPodWithItsDefaults(t *testing.T) {
	t.Parallel()
	limits := parse[corev1.LimitRangeSpec](t, "limits: [{type: Container, default: {cpu: 2}}, {type: Pod, max: {cpu: 3}}]")
	for containers, isRefused := range map[string]bool{"{name: a}": false, "{name: a}, {name: b}": true} {
		pod := parse[*corev1.Pod](t, "spec: {containers: ["+containers+"]}")
		admission.ApplyDefaults(limits, pod)
		assert.Equal(t, isRefused, admission.Limits(limits, pod) != "", containers)
	}
}

func TestAPolicyRefusesOnlyWhatNothingAddedLaterCouldMend(t *testing.T) {
	t.Parallel()
	pod := parse[*corev1.Pod](t, "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {priority: 1, containers: [{name: a}]}}")
	request := admission.Request{Kind: pod.GroupVersionKind(), Resource: "pods", Name: pod.Name, Namespace: new(corev1.Namespace), Object: func() admission.Object { return pod }}
	const refused, admitted, unknown = "refused", "admitted", "unknown"
	for spec, want := range map[string]string{
		`validations: [{expression: "object.spec.priority == 1"}]`:                                                        admitted,
		`validations: [{expression: "object.spec.priority == 2"}]`:                                                        refused,
		`validations: [{expression: "object.spec.securityContext.runAsNonRoot"}]`:                                         refused,
		`validations: [{expression: "has(object.spec.priorityClassName)"}]`:                                               unknown,
		`validations: [{expression: "has(object.spec.tolerations)"}, {expression: "false"}]`:                              refused,
		`validations: [{expression: "has(namespaceObject.metadata.labels)"}]`:                                             unknown,
		`validations: [{expression: "authorizer.path('/').check('get').allowed()"}]`:                                      unknown,
		`{validations: [{expression: "false"}], matchConditions: [{expression: "object.absent"}, {expression: "false"}]}`: admitted,
		`{validations: [{expression: "false"}], matchConditions: [{expression: "has(request.userInfo.username)"}]}`:       unknown,
	} {
		policy, err := admission.Compile(parse[registrationv1.ValidatingAdmissionPolicySpec](t, spec))
		require.NoError(t, err)
		got := admitted
		if refusal, isKnown := policy.Validate(t.Context(), request, nil); !isKnown {
			got = unknown
		} else if refusal != "" {
			got = refused
		}
		assert.Equal(t, want, got, spec)
	}
}
