//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// furnishing is what the cluster has beside the lab's two nodes.
func furnishing() (objects string) {
	node := func(name, labels, taints, resources string) {
		resources = "{pods: '110', ephemeral-storage: 100Gi, " + resources + "}"
		objects += flow("v1", "Node", name+", labels: {kubernetes.io/hostname: "+name+", kubernetes.io/os: linux, "+labels+"}",
			"spec: {taints: ["+taints+"]}, status: {capacity: "+resources+", allocatable: "+resources+", conditions: [{type: Ready, status: 'True'}]}")
	}
	for i := range 12 {
		node(fmt.Sprint("web-", i), fmt.Sprintf("pool: web, zone: z%d, cores: '8', id: i%d", i%2, i), "", fmt.Sprintf("cpu: '8', memory: %dMi", 32900+i))
	}
	for i := range 3 {
		node(fmt.Sprint("h100-", i), "pool: h100, zone: z0, cores: '96'", "{key: nvidia.com/gpu, value: present, effect: NoSchedule}", "cpu: '96', memory: 1Ti, nvidia.com/gpu: '8'")
	}
	node("db-0", "pool: db, zone: z2, disk: ssd", "{key: dedicated, value: db, effect: NoExecute}, {key: slow, effect: PreferNoSchedule}", "cpu: '16', memory: 128Gi, hugepages-2Mi: 1Gi")
	return objects + flow("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 10") +
		flow("node.k8s.io/v1", "RuntimeClass", "gpu", "handler: nvidia, scheduling: {tolerations: [{key: nvidia.com/gpu, operator: Exists}]}") +
		flow("node.k8s.io/v1", "RuntimeClass", "heavy", "handler: kata, overhead: {podFixed: {cpu: '2'}}, scheduling: {nodeSelector: {zone: z1}}") +
		flow("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "pinned", `spec: {validations: [{expression: "object.spec.containers.all(c, !c.image.endsWith(':latest'))"}], `+
			"matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}") +
		flow("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "pinned", "spec: {policyName: pinned, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {pinned: 'yes'}}}}") +
		flow("v1", "Namespace", "argocd", "") + flow("v1", "Secret", "s, namespace: argocd", "stringData: {password: hunter2}") +
		flow("v1", "ConfigMap", "argocd-cm, namespace: argocd", "data: {dex.config: hunter2, kustomize.buildOptions: --enable-helm}") +
		flow("apps/v1", "StatefulSet", "controller, namespace: argocd, labels: {app.kubernetes.io/component: application-controller}",
			"spec: {replicas: 0, selector: {matchLabels: {app: web}}, "+strings.Replace(podTemplate("", ""), "image: web", "image: quay.io/argoproj/argocd:v3.4.3", 1)+"}")
}

// drawWorkload returns a Deployment, and a namespace of its own with rules. It draws from what the scheduler and admission look at, whether or not aicr does.
func drawWorkload(random *rand.Rand, name string) (namespace, deployment string) {
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	maybe := func(oneIn int, text string) string {
		if random.IntN(oneIn) > 0 {
			return ""
		}
		return text + ", "
	}
	namespace = flow("v1", "Namespace", name+", labels: {"+maybe(4, "pod-security.kubernetes.io/enforce: "+one("baseline", "baseline", "restricted"))+maybe(4, "pinned: 'yes'")+"}", "") +
		flow("v1", "ServiceAccount", "runner, namespace: "+name, "")
	if quota := maybe(6, one("pods: '4'", "requests.cpu: '20'", "limits.memory: 64Gi", "requests.nvidia.com/gpu: '8'")); quota != "" {
		namespace += flow("v1", "ResourceQuota", "quota, namespace: "+name, "spec: {hard: {"+quota+"}}")
	}
	if limits := maybe(6, one("max: {cpu: '8'}", "min: {memory: 1Gi}", "default: {cpu: '2', memory: 2Gi}")); limits != "" {
		namespace += flow("v1", "LimitRange", "range, namespace: "+name, "spec: {limits: [{type: Container, "+limits+"}]}")
	}
	expression := func() string {
		return one("{key: pool, operator: In, values: [web, db]}", "{key: pool, operator: NotIn, values: [web, system]}", "{key: disk, operator: Exists}", "{key: zone, operator: DoesNotExist}",
			"{key: cores, operator: Gt, values: ['16']}", "{key: cores, operator: Lt, values: ['4']}", "{key: zone, operator: In, values: [z1, z9]}", "{key: id, operator: In, values: [i3]}")
	}
	const required, own = "requiredDuringSchedulingIgnoredDuringExecution: ", "labelSelector: {matchLabels: {app: web}}, "
	affinity := maybe(5, "nodeAffinity: {"+required+"{nodeSelectorTerms: [{matchExpressions: ["+expression()+", "+maybe(3, expression())+"]}, "+maybe(4, "{matchExpressions: ["+expression()+"]}")+"]}}") +
		maybe(5, "podAntiAffinity: {"+required+"[{"+one(own, own, "labelSelector: {matchLabels: {app: other}}, ")+"topologyKey: "+one("kubernetes.io/hostname", "kubernetes.io/hostname", "zone")+"}]}") +
		maybe(40, "podAffinity: {"+required+"[{labelSelector: {matchLabels: {app: cache}}, topologyKey: zone}]}")
	pod := "affinity: {" + affinity + "}, " +
		maybe(3, "nodeSelector: {"+one("pool: web", "pool: web", "pool: h100", "pool: h100", "pool: db", "pool: gpus", "kubernetes.io/os: linux", "disk: ssd", "kubernetes.io/hostname: "+one("h100-1", "web-3", "gone"))+"}") +
		maybe(2, "tolerations: ["+one("{operator: Exists}", "{key: nvidia.com/gpu, operator: Exists}", "{key: nvidia.com/gpu, value: 'true'}", "{key: dedicated, value: db}", "{key: dedicated, value: db, effect: NoSchedule}")+"]") +
		maybe(8, "topologySpreadConstraints: [{"+own+"maxSkew: "+one("1", "2", "20")+", whenUnsatisfiable: "+one("DoNotSchedule", "ScheduleAnyway")+", topologyKey: "+one("zone", "rack")+"}]") +
		maybe(4, "serviceAccountName: "+one("runner", "runner", "default", "runer")) + maybe(8, "priorityClassName: "+one("high", "high", "urgent")) +
		maybe(8, "runtimeClassName: "+one("gpu", "gpu", "heavy", "nvidia")) + maybe(15, "hostPID: true") + maybe(50, "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")
	container := "image: web:" + one("v1", "v1", "v1", "latest") + ", " + maybe(15, "ports: [{containerPort: 80, hostPort: 80}]") +
		maybe(2, "resources: {limits: {cpu: '"+one("1", "1", "4", "7", "32", "128")+"', memory: "+one("512Mi", "2Gi", "2Gi", "64Gi", "2Ti")+", "+
			maybe(3, one("nvidia.com/gpu: '1'", "nvidia.com/gpu: '8'", "nvidia.com/gpu: '16'", "amd.com/gpu: '1'", "hugepages-2Mi: 512Mi"))+"}}")
	if random.IntN(30) == 0 {
		name += "-missing"
	}
	return namespace, flow("apps/v1", "Deployment", "web, namespace: "+name, "spec: {replicas: "+one("1", "1", "2", "3", "5")+", selector: {matchLabels: {app: web}}, "+
		"template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, "+container+"}], "+pod+"}}}")
}

// asReader returns a shell whose user has just the rights that the manual gives.
func asReader(t *testing.T, cluster *lab.Cluster) lab.Shell {
	t.Helper()
	cluster.Kubectl(t, "apply", "--filename="+filepath.Join(fixture.Root(), "docs", "examples", "snapshot-reader.yaml"))
	cluster.Kubectl(t, "create", "clusterrolebinding", "reader", "--clusterrole=aicr-snapshot", "--user=reader")
	cluster.Kubectl(t, "create", "rolebinding", "reader", "--role=aicr-snapshot", "--user=reader", "--namespace=argocd")
	shell, admin := cluster.Shell(t), cluster.Kubectl(t, "config", "view", "--raw")
	as := func(user string) string {
		return strings.Replace(admin, "    token:", "    as: "+user+"\n    token:", 1)
	}
	fixture.Files{"reader.kubeconfig": as("reader"), "nobody.kubeconfig": as("nobody")}.Write(t, shell.Dir)
	return shell.With("KUBECONFIG=" + filepath.Join(shell.Dir, "reader.kubeconfig"))
}

// The figures in docs/accuracy.md come from this test. AICR_E2E_SEED draws other workloads.
func TestASnapshotTellsWhichWorkloadsStick(t *testing.T) {
	t.Parallel()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("AICR_E2E_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	const count = 300
	random, cluster, objects, files := rand.New(rand.NewPCG(seed, 0)), lab.StartCluster(t), furnishing(), fixture.Files{} //nolint:gosec // it must repeat
	for i := range count {
		name := fmt.Sprint("w", i)
		namespace, deployment := drawWorkload(random, name)
		objects, files[name+"/web.yaml"] = objects+namespace, deployment
		files["roots.yaml"] += flow("argoproj.io/v1alpha1", "Application", name+", namespace: argocd",
			"spec: {project: default, destination: {name: in-cluster}, source: {repoURL: 'https://git.example.com/gitops.git', path: "+name+"}}")
	}
	cluster.Shell(t).Reading(objects).Run(t, "kubectl", "create", "--filename=-")
	lab.Await(t, "the controllers have seen the namespaces", func() error {
		if strings.Count(cluster.Kubectl(t, "get", "serviceaccounts", "--all-namespaces", "--output=name"), "/default") < count+5 ||
			strings.Contains(cluster.Kubectl(t, "get", "quota", "--all-namespaces", "--output=custom-columns=:status.hard"), "<none>") {
			return errors.New("they have not")
		}
		return nil
	})

	shell := asReader(t, cluster)
	files.Write(t, shell.Dir)
	taken := shell.Run(t, "aicr", "snapshot", "-o", "-")
	assert.Equal(t, taken, shell.Run(t, "aicr", "snapshot", "-o", "-"))
	assert.NotContains(t, taken, "hunter2")
	assert.NotContains(t, taken, "\nunknown:")
	assert.Contains(t, taken, "version: v3.4.3")
	assert.Equal(t, 6, strings.Count(taken, "\n  count: "), "the web nodes are two pools, one for each zone")
	assert.Contains(t, shell.Run(t, "aicr", "snapshot", "-o", "-", "--kubeconfig=nobody.kubeconfig"), "\n- Node\n")
	shell.Run(t, "aicr", "snapshot", "-o", "cluster.yaml")

	var report struct {
		Findings []struct{ Severity, Application, Message string }
	}
	result := shell.Try(t, "aicr", "verify", ".", "--root=roots.yaml", "--snapshot=cluster.yaml", "--format=json")
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	said := map[string]string{}
	for _, finding := range report.Findings {
		said[finding.Application] += finding.Severity + ": " + finding.Message + "\n"
	}
	var stuck, found, proven int
	for i := range count {
		name := fmt.Sprint("w", i)
		var deployment appsv1.Deployment
		require.NoError(t, yaml.UnmarshalStrict([]byte(files[name+"/web.yaml"]), &deployment))
		reason := cluster.Try(t, &deployment)
		if reason == "" {
			assert.Empty(t, said[name], "a false alarm for %s", files[name+"/web.yaml"])
			continue
		} else if stuck++; said[name] == "" {
			t.Logf("missed: %s", reason)
			continue
		}
		if found++; strings.Contains(said[name], "error: ") {
			proven++
		}
	}
	t.Logf("of %d workloads, %d stick; verify finds %d, %d of them with an error", count, stuck, found, proven)
	assert.GreaterOrEqual(t, found*100, stuck*90)
	assert.Greater(t, count-stuck, count/4, "too few run to show a false alarm")
}
