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

func TestPodsNeedWhatIsNotOptional(t *testing.T) {
	t.Parallel()
	pods := workload.Of(parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {
  initContainers: [{envFrom: [{secretRef: {name: a}}, {configMapRef: {name: spare, optional: true}}]}],
  containers: [{env: [{name: plain}, {valueFrom: {configMapKeyRef: {name: b}}}]}],
  volumes: [{secret: {secretName: c}}, {projected: {sources: [{configMap: {name: d}}]}}, {emptyDir: {}}]}}`))
	assert.Equal(t, []workload.Need{
		{Kind: "Secret", Name: "a", Field: "spec.initContainers[0].envFrom[0]"}, {Kind: "ConfigMap", Name: "b", Field: "spec.containers[0].env[1]"},
		{Kind: "Secret", Name: "c", Field: "spec.volumes[0]"}, {Kind: "ConfigMap", Name: "d", Field: "spec.volumes[1]"},
	}, pods[0].Needs())
}
