package update

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// tests/e2e asks the API server whether an update is refused. This holds which fields are named.
// In an object, «old|new» marks what changes.
func TestRefusalsNameTheFields(t *testing.T) {
	t.Parallel()
	const (
		claim, storage = "v1 PersistentVolumeClaim", "storage.k8s.io/v1 "
		definition     = "apiextensions.k8s.io/v1 CustomResourceDefinition"
		resized        = "template: {spec: {containers: [{name: a, image: «a|b», resources: {limits: {cpu: «1|2»}}}], initContainers: [{name: b«|, resources: {limits: {cpu: 1}}»}]}}}"
		image, limits  = "spec.template.spec.containers[0].image", " spec.template.spec.containers[0].resources.limits.cpu spec.template.spec.initContainers[0].resources.limits.cpu"
		defaults       = "«|, imagePullPolicy: Always, terminationMessagePolicy: File», ports: [{containerPort: 1«|, protocol: TCP»}], " +
			"livenessProbe: {httpGet: {port: 1«|, path: /»}«|, periodSeconds: 10»}, resources: {limits: {cpu: «500m|0.5»}}}], " +
			"volumes: [{name: a«|, emptyDir: {}»}, {name: b, secret: {«|defaultMode: 420»}}, {name: c, hostPath: {«|type: ''»}}]"
	)
	for _, c := range []struct {
		kind, object, want string
		method             Method
		minor              int
	}{
		{kind: "apps/v1 DaemonSet", object: "spec: {selector: {matchLabels: {a.io/b: «c|d»}}}", want: "spec.selector.matchLabels[a.io/b]"},
		{kind: "apps/v1 Deployment", object: "spec: {«|strategy: {type: Recreate}»}"},
		{kind: "apps/v1 Deployment", object: "spec: {«|strategy: {type: Recreate}»}", method: ServerSide, want: "spec.strategy.type"},
		{kind: "apps/v1 StatefulSet", object: "spec: {serviceName: «a|b»«|, updateStrategy: {type: OnDelete}»}", want: "spec.serviceName spec.updateStrategy.type"},
		{kind: "batch/v1 Job", object: "spec: {template: {spec: {containers: [{name: a, image: a" + defaults + "}}}"},
		{kind: "batch/v1 Job", object: "spec: {suspend: true, template: {spec: {hostname: «a|b», nodeSelector: {a: «b|c»}}}}", want: "spec.template.spec.hostname"},
		{kind: "batch/v1 Job", object: "spec: {suspend: true, " + resized, minor: 35, want: image + limits},
		{kind: "batch/v1 Job", object: "spec: {suspend: true, " + resized, minor: 36, want: image},
		{kind: "batch/v1 Job", object: "spec: {" + resized, minor: 36, want: image + limits},
		{kind: "v1 Pod", object: "spec: {volumes: [{name: a, image: {reference: 'a:1'«|, pullPolicy: IfNotPresent»}}], containers: [{name: a, env: [{name: a, valueFrom: {fileKeyRef: {«|optional: false»}}}]}]}"},
		{kind: "certificates.k8s.io/v1 ClusterTrustBundle", object: "spec: {signerName: «a|b», trustBundle: «a|b»}", want: "spec.signerName"},
		{kind: "batch/v1 Job", object: "spec: {completionMode: Indexed, completions: «1|2», parallelism: «1|2»}"},
		{kind: "batch/v1 Job", object: "spec: {backoffLimit: «1|2»}", method: Replace, want: "spec.selector.matchLabels[batch.kubernetes.io/controller-uid]"},
		{kind: "v1 Pod", object: "spec: {containers: [{name: a, image: «a|b», args: [«a|b»]}]}", want: "spec.containers[0].args[0]"},
		{kind: "v1 Pod", object: "spec: {tolerations: [{key: a}«|, {key: b}»], activeDeadlineSeconds: «2|1», schedulingGates: [{name: a}«, {name: b}|»]}"},
		{
			kind: "v1 Pod", object: "spec: {tolerations: [{key: «a|b»}], activeDeadlineSeconds: «1|2»«|, schedulingGates: [{name: a}]»}",
			want: "spec.tolerations[0].key spec.activeDeadlineSeconds spec.schedulingGates",
		},
		{kind: "v1 Service", object: "spec: {«|clusterIP: None»}", want: "spec.clusterIP"},
		{kind: "v1 Service", object: "spec: {«clusterIP: None|type: NodePort»}", want: "spec.type"},
		{kind: "v1 Service", object: "spec: {ipFamilies: [«IPv4|IPv6»]}", want: "spec.ipFamilies[0]"},
		{
			kind: "v1 Service", object: "spec: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerClass: «a|b», healthCheckNodePort: «1|2»}",
			want: "spec.loadBalancerClass spec.healthCheckNodePort",
		},
		{kind: claim, object: "spec: {resources: {requests: {storage: «1Gi|1G»}}}", want: "spec.resources.requests.storage"},
		{kind: claim, object: "spec: {resources: {requests: {storage: «1G|1Gi»}}«|, storageClassName: a, volumeName: a»}"},
		{kind: claim, object: "spec: {«dataSource|dataSourceRef»: {kind: PersistentVolumeClaim, name: a}}"},
		{kind: "v1 PersistentVolume", object: "spec: {capacity: {storage: «1|2»}, nfs: {path: «/a|/b»}}", want: "spec.nfs.path"},
		{kind: "v1 ConfigMap", object: "«|immutable: true, »data: {a: «b|c»}"},
		{kind: "v1 Secret", object: "immutable: true, «data: {a: Yg==}|stringData: {a: b, c: d}»", want: "data.c"},
		{kind: storage + "StorageClass", object: "parameters: {a: «b|c»}«|, reclaimPolicy: Delete»", want: "parameters.a"},
		{kind: storage + "CSIDriver", object: "spec: {«|attachRequired: false, volumeLifecycleModes: [Persistent]»}", want: "spec.attachRequired"},
		{kind: "scheduling.k8s.io/v1 PriorityClass", object: "value: «1|2»«|, preemptionPolicy: PreemptLowerPriority»", want: "value"},
		{kind: "networking.k8s.io/v1 ServiceCIDR", object: "spec: {cidrs: [10.0.0.0/16«|, 'fd00::/112'»]}"},
		{kind: "resource.k8s.io/v1 ResourceClaim", object: "spec: {devices: {requests: [{exactly: {«|count: 1, »tolerations: [{key: a«|, operator: Equal»}]}}]}}"},
		{kind: definition, object: "spec: {scope: «Cluster|Namespaced», versions: [{name: «v1|v2», storage: true}]}", want: "spec.scope spec.versions[0].name"},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		request, marks := Request{Kind: schema.FromAPIVersionAndKind(apiVersion, kind), Method: c.method, Minor: c.minor}, regexp.MustCompile(`«(.*?)\|(.*?)»`)
		require.NoError(t, yaml.Unmarshal([]byte("{"+marks.ReplaceAllString(c.object, "$1")+"}"), &request.Old))
		require.NoError(t, yaml.Unmarshal([]byte("{"+marks.ReplaceAllString(c.object, "$2")+"}"), &request.New))
		var named []string
		for _, refusal := range request.Outcome().Refusals {
			for _, field := range refusal.Fields {
				named = append(named, field.String())
			}
		}
		assert.Equal(t, c.want, strings.Join(named, " "), "%s %s", c.kind, c.object)
	}
}
