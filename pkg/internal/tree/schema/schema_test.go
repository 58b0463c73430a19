package schema_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestTheCheckerAnswersAsTheServer(t *testing.T) {
	t.Parallel()
	crd := treetest.Outlines(t, treetest.CRD("A", "Cluster", "size: {type: integer, maximum: 3, x-kubernetes-validations: [{rule: self >= oldSelf}]}"))[0].Whole()
	widget := func(spec string) string { return treetest.Object("example.com/v1", "A", "a", "spec: {"+spec+"}") }
	checker := &schema.Checker{}
	for text, want := range map[string]string{
		treetest.Object("v1", "Service", "a", "spec: {ports: [{port: 80}]}"):                    "",
		treetest.Object("v1", "Service", "a", "spec: {ports: [{port: 70000, targetPort: 80}]}"): "invalid-object spec.ports[0].port true",
		treetest.Object("v1", "ConfigMap", "a", "data: {a: yes}"):                               "invalid-object data[a] true",
		treetest.Object("v1", "ConfigMap", "a", "dta: {}"):                                      "unknown-field dta false",
		treetest.Object("policy/v1beta1", "PodSecurityPolicy", "a", ""):                         "unserved-api apiVersion true",
		widget("size: 3"): "",
		widget("size: 4"): "invalid-object spec.size true",
		widget("sise: 1"): "unknown-field spec.sise false",
	} {
		request := schema.Request{Object: treetest.Outlines(t, text)[0].Whole()}
		if request.Object.Kind == "A" {
			request.CRD = crd
		}
		got := ""
		for _, fault := range checker.Check(request).Faults {
			got += fmt.Sprint(fault.Class, " ", fault.Field, " ", fault.Refused)
		}
		assert.Equal(t, want, got, text)
	}
	sizes := treetest.Outlines(t, widget("size: 1, a: {b: 1}, c: null")+widget("size: 2"))
	assert.Empty(t, checker.Transitions(crd, sizes[0].Whole(), sizes[1].Whole()))
	assert.Len(t, checker.Transitions(crd, sizes[1].Whole(), sizes[0].Whole()), 1)
	assert.Equal(t, []string{"spec.a"}, checker.Pruned(crd, sizes[0].Whole()))
	assert.True(t, checker.Check(schema.Request{Object: sizes[0].Whole()}).NoSchema)
}
