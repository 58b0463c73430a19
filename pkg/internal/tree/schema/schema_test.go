package schema_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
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

func TestAVerdictIsRememberedForOneQuestion(t *testing.T) {
	t.Parallel()
	objects := treetest.Outlines(t, treetest.Object("policy/v1beta1", "PodDisruptionBudget", "a", "spek: {}")+treetest.Object("v1", "ConfigMap", "a", ""))
	checker, old := &schema.Checker{}, cluster.Cluster{Version: "1.24"}
	first := checker.Check(schema.Request{Object: objects[0].Whole(), Digest: "same", Cluster: old})
	assert.Len(t, first.Faults, 1)
	// Only a remembered verdict finds fault with the second object.
	for _, c := range []struct {
		schema.Request
		isSame bool
	}{
		{schema.Request{Cluster: cluster.Cluster{Version: "v1.24.9", APIs: []string{"other/v1"}}}, true},
		{schema.Request{Cluster: cluster.Cluster{Version: "1.25"}}, false},
		{schema.Request{Cluster: cluster.Cluster{Version: "1.24", APIs: []string{"v1"}}}, false},
		{schema.Request{Cluster: old, ServerSide: true}, false},
		{schema.Request{Cluster: old, CRDDigest: "other"}, false},
	} {
		c.Object, c.Digest = objects[1].Whole(), "same"
		assert.Equal(t, c.isSame, len(checker.Check(c.Request).Faults) > 0, "%+v", c)
	}
}
