package gate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

func TestAnAssertionBecomesCommandsOrIsRefused(t *testing.T) {
	t.Parallel()
	const store, wait = "apiVersion: example.com/v1, kind: Policy, ", "wait policies.example.com "
	assertion := func(fields string) string { return "assert: {resource: {" + store + fields + "}}" }
	for operation, want := range map[string]string{
		assertion("status: {state: ready}"):                             wait + "--all --for=jsonpath={.status.state}=ready",
		assertion("metadata: {name: a, namespace: b}"):                  wait + "a --for=jsonpath={.metadata.name} --namespace=b",
		assertion("metadata: {labels: {a.b/c: d}}, status: {count: 2}"): wait + "--selector=a.b/c=d --for=jsonpath={.status.count}=2",
		assertion("metadata: {name: a, labels: {a.b/c: d}}"):            wait + `a --for=jsonpath={.metadata.labels.a\.b/c}=d`,

		"error: {resource: {" + store + `"(status.state != 'ready')": true}}`: wait + "--all --for=jsonpath={.status.state}=ready",

		assertion("status: {conditions: [{type: Ready}]}"):        "cannot judge a list",
		assertion("status: {state: ($wanted)}"):                   "cannot judge a list, an expression",
		assertion("metadata: {name: --kubeconfig=a}"):             "cannot judge an expression or a pattern in metadata.name",
		"error: {resource: {" + store + "status: {state: down}}}": "cannot judge an error operation",
		"script: {content: 'true'}":                               "cannot judge any operation but an assert",
		"assert: {file: other.yaml}":                              "cannot judge any operation but an assert",
		"assert: {resource: {apiVersion: v1, kind: Secret}}":      "cannot judge a Secret",
		"assert: {resource: {apiVersion: v1, kind: SECRET}}":      "cannot judge a Secret",
		"assert: {resource: {apiVersion: v1, kind: nodes/proxy}}": "lacks its apiVersion or its kind",
		"description: nothing":                                    "it asserts nothing",
	} {
		waits, err := Asserted(input.File{Name: "readiness.yaml", Text: []byte("spec: {steps: [{try: [{" + operation + "}]}]}")})
		if !strings.HasPrefix(want, wait) {
			assert.ErrorContains(t, err, want, operation)
		} else if assert.NoError(t, err, operation) && assert.Len(t, waits, 1, operation) {
			assert.Equal(t, want, strings.Replace(strings.Join(waits[0].arguments(), " "), " --timeout=24h", "", 1))
		}
	}
}

func TestAKindsResourceIsItsPlural(t *testing.T) {
	t.Parallel()
	for kind, want := range map[string]string{"Gateway": "gateways", "ClusterPolicy": "clusterpolicies", "Ingress": "ingresses"} {
		assert.Equal(t, want, Wait{APIVersion: "example.com/v1", Kind: kind}.resource().Resource)
	}
}
