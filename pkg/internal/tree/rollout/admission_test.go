package rollout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

const registration = "admissionregistration.k8s.io/v1"

func policy(resource, spec, binding string) string {
	return treetest.Object(registration, "ValidatingAdmissionPolicy", "p",
		"spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE], resources: ["+resource+"]}]}, "+spec+"}") +
		treetest.Object(registration, "ValidatingAdmissionPolicyBinding", "p", "spec: {policyName: p, validationActions: [Deny], "+binding+"}")
}

func TestTheTreesOwnRulesJudgeItsPods(t *testing.T) {
	t.Parallel()
	limits := func(item string) string { return core("LimitRange", "r", "spec: {limits: [{"+item+"}]}") }
	quota := func(spec string) string { return core("ResourceQuota", "q", "spec: {"+spec+"}") }
	asks := func(name, resources string) string { return deployment(name, "", "resources: {"+resources+"}") }
	baseline, plain := core("Namespace", "shop, labels: {pod-security.kubernetes.io/enforce: baseline}", ""), deployment("web", "", "")
	const byRange, byQuota = "!web makes Pods that LimitRange shop/r, which comes with u0, refuses: ", "!web makes Pods that ResourceQuota shop/q, which comes with u0, refuses: "
	const byPolicy, owned = " ValidatingAdmissionPolicy p, which comes with u0, refuses: ", `validations: [{expression: "has(object.metadata.labels)", message: unowned}]`
	const reads = `validations: [{expression: "object.metadata.labels.owner != ''"}]`
	const undecided = "p is not checked against all that it matches, since it asks for what only the cluster knows"
	for _, c := range [][3]string{
		{baseline, plain, ""},
		{baseline, deployment("web", "hostPID: true", ""), "!web makes Pods that the Pod Security level baseline of the namespace shop, which comes with u0, refuses: host namespaces (hostPID=true)"},

		{limits("type: Container, max: {memory: 1Gi}"), plain, ""},
		{limits("type: Container, max: {memory: 1Gi}"), asks("web", "limits: {memory: 2Gi}"), byRange + "the container main has a limit of 2Gi for memory, and the most is 1Gi"},
		{limits("type: Container, min: {cpu: 1}"), asks("web", "limits: {cpu: 500m}"), byRange + "the container main requests 500m of cpu, and the least is 1"},
		{limits("type: Container, default: {cpu: 1}"), asks("web", "requests: {cpu: 2}"), byRange + "the container main requests 2 of cpu, and gets a limit of 1"},
		{limits("type: Container, maxLimitRequestRatio: {cpu: 2}"), asks("web", "requests: {cpu: 1}, limits: {cpu: 3}"), byRange + "the container main has a limit for cpu of over 2 times its request"},
		{limits("type: Pod, max: {cpu: 1}"), plain, byRange + "a Pod has no limit for cpu"},

		{quota("hard: {requests.cpu: 4}"), plain, byQuota + "the container main must state requests.cpu"},
		{quota("hard: {requests.cpu: 4}") + limits("type: Container, default: {cpu: 1}"), plain, ""},
		{quota("hard: {cpu: 4}"), asks("a", "limits: {cpu: 3}") + asks("web", "limits: {cpu: 2}") + asks("z", "limits: {cpu: 2}"), byQuota + "cpu would come to 5, and the most is 4"},
		{quota("hard: {pods: 1}"), plain + job("once", "", ""), ""},
		{quota("hard: {requests.nvidia.com/gpu: 1}"), asks("web", "limits: {nvidia.com/gpu: 2}"), byQuota + "requests.nvidia.com/gpu would come to 2, and the most is 1"},
		{quota("hard: {pods: 0}, scopes: [NotBestEffort]"), plain, ""},
		{
			quota("hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}"),
			deployment("a", "", "") + deployment("web", "priorityClassName: high", ""), byQuota + "pods would come to 1, and the most is 0",
		},

		{policy("deployments", owned, ""), plain, "!web is an object that" + byPolicy + "unowned"},
		{policy("deployments", owned, ""), deployment("web, labels: {a: b}", "", ""), ""},
		{policy("deployments", owned, "matchResources: {namespaceSelector: {matchLabels: {a: b}}}"), plain, ""},
		{policy("deployments", owned+`, matchConditions: [{expression: "object.metadata.name != 'web'"}]`, ""), plain, ""},
		{policy("pods", `validations: [{expression: "has(object.metadata.ownerReferences)"}]`, ""), plain, ""},
		{
			policy("pods", `paramKind: {apiVersion: v1, kind: ConfigMap}, variables: [{name: image, expression: "object.spec.containers[0].image"}], `+
				`validations: [{expression: "variables.image == params.data.image"}]`, "paramRef: {name: c}") + core("ConfigMap", "c", "data: {image: other}"),
			plain, "!web makes Pods that" + byPolicy + "this is not true: variables.image == params.data.image",
		},
		{
			policy("deployments", `validations: [{expression: "request.userInfo.username == 'a'"}]`, ""), plain + deployment("a", "", ""),
			undecided,
		},

		{policy("deployments", `validations: [{expression: "has(object.spec.revisionHistoryLimit)"}]`, ""), plain, undecided},
		{policy("deployments", `validations: [{expression: "object.spec.?replicas.orValue(0) == 1"}]`, ""), plain, undecided},
		{policy("pods", `validations: [{expression: "'pod-template-hash' in object.metadata.labels"}]`, ""), plain, undecided},
		{policy("deployments", `variables: [{name: who, expression: "request.userInfo.?username.orValue('')"}], validations: [{expression: "variables.who == 'a'"}]`, ""), plain, undecided},
		{
			policy("deployments", `validations: [{expression: "object.spec.replicas < 3", message: many}]`, ""),
			treetest.Object("apps/v1", "Deployment", "web", "spec: {replicas: 3, "+template("", "")+"}"), "!web is an object that" + byPolicy + "many",
		},
		{
			policy("widgets", `validations: [{expression: "has(object.spec) && has(object.spec.tier)"}]`, "") + treetest.CRD("Widget", "Cluster", "tier: {type: string, default: gold}"),
			treetest.Object("example.com/v1", "Widget", "w", ""), undecided,
		},
		{
			policy("namespaces", `validations: [{expression: "false"}]`, "matchResources: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [far]}]}}"),
			core("Namespace", "far", ""), "",
		},
		{quota("hard: {pods: 1}") + plain, plain, ""},
		{quota("hard: {pods: 1}"), job("last", "helm.sh/hook: post-install", "") + plain, strings.Replace(byQuota, "web", "last", 1) + "pods would come to 2, and the most is 1"},
		{quota("hard: {cpu: 4}"), plain + core("LimitRange", "r, annotations: {helm.sh/hook: post-install}", "spec: {limits: [{type: Container, default: {cpu: 1}}]}"), byQuota + "the container main must state cpu"},
		{
			quota("hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}") +
				treetest.Object("scheduling.k8s.io/v1", "PriorityClass", "usual", "globalDefault: true"), plain, "",
		},
		{policy("deployments", reads, ""), plain, "!web is an object that" + byPolicy + "there is no labels for this to read: object.metadata.labels.owner != ''"},
		{policy("deployments", reads+", failurePolicy: Ignore", ""), plain, ""},

		{core("Service", "a", "spec: {ports: [{nodePort: 30400}, {nodePort: 30400, protocol: UDP}]}"), core("Service", "b", "spec: {ports: [{port: 1}]}"), ""},
		{core("Service", "a", "spec: {ports: [{nodePort: 30400}]}"), core("Service", "b", "spec: {ports: [{nodePort: 30400}]}"), "!b asks for the node port 30400, which Service shop/a of u0 has too"},
	} {
		assert.Equal(t, c[2], play(t, inReleases(t, c[0], c[1])), c[0]+c[1])
	}
}

func TestARefusalHasNoProofIfThePodsMayGetIn(t *testing.T) {
	t.Parallel()
	none, web := core("ResourceQuota", "q", "spec: {hard: {cpu: 1}}"), deployment("web", "", "")
	assert.Equal(t, "web makes Pods that ResourceQuota shop/q, which comes with u1, refuses once it is in force: the container main must state cpu", play(t, inReleases(t, web, none)))
	webhook := func(resource string) string {
		return treetest.Object(registration, "MutatingWebhookConfiguration", "m", "webhooks: [{rules: [{resources: ["+resource+"]}]}]")
	}
	kyverno := func(rule string) string {
		return treetest.Object("kyverno.io/v1", "ClusterPolicy", "m", "spec: {rules: [{"+rule+": {a: b}}]}")
	}
	for mutator, proof := range map[string]string{webhook("pods"): "", webhook("services"): "!", kyverno("mutate"): "", kyverno("validate"): "!"} {
		assert.Equal(t, proof+"web makes Pods that ResourceQuota shop/q, which comes with u0, refuses: the container main must state cpu", play(t, inReleases(t, none+mutator, web)), mutator)
	}
	never := policy("deployments", `validations: [{expression: "false", message: never}]`, "")
	assert.Equal(t, "web is an object that ValidatingAdmissionPolicy p, which comes with u0, refuses: never", play(t, inReleases(t, never+webhook("deployments"), web)))
}
