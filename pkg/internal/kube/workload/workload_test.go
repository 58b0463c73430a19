package workload_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
)

func parse(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.ParseLeniently("", []byte(text))
	require.NoError(t, err)
	return objects[0]
}

func TestEveryWorkloadGivesItsPodsWithDefaults(t *testing.T) {
	t.Parallel()
	const pod = "spec: {containers: [{name: a, image: 'a:1', ports: wrong}]}"
	for _, c := range [][3]string{
		{"Pod", pod, "spec"},
		{"DaemonSet", "spec: {template: {" + pod + "}}", "spec.template.spec"},
		{"CronJob", "spec: {jobTemplate: {spec: {template: {" + pod + "}}}}", "spec.jobTemplate.spec.template.spec"},
		{"Job", "spec: {tasks: [{}, {template: {" + pod + "}}]}", "spec.tasks[1].template.spec"},
	} {
		pods := workload.Of(parse(t, "{apiVersion: v1, kind: "+c[0]+", metadata: {name: a}, "+c[1]+"}"))
		require.Len(t, pods, 1, c[0])
		assert.Equal(t, c[2], pods[0].Field.String())
		assert.Equal(t, corev1.PullIfNotPresent, pods[0].Template.Spec.Containers[0].ImagePullPolicy)
	}
	assert.Empty(t, workload.Of(parse(t, "{apiVersion: v1, kind: Service, metadata: {name: a}, "+pod+"}")))
}

func TestPodsAreCountedAsTheyStart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind, spec  string
		count       int64
		mayNotStart bool
	}{
		{"Deployment", "template: {}", 1, false},
		{"StatefulSet", "replicas: 3, template: {}", 3, false},
		{"Job", "suspend: true, template: {}", 0, false},
		{"CronJob", "jobTemplate: {spec: {template: {}}}", 0, false},
		{"DaemonSet", "template: {}", 1, false},
		{"DaemonSet", "template: {spec: {nodeSelector: {pool: gpu}}}", 1, true},
	} {
		pods := workload.Of(parse(t, "{apiVersion: v1, kind: "+c.kind+", metadata: {name: a}, spec: {"+c.spec+"}}"))[0]
		assert.Equal(t, c.count, pods.Count, c)
		assert.Equal(t, c.mayNotStart, pods.MayNotStart, c)
	}
}
