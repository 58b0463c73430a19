package snapshot

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
)

func TestEqualNodesAreOnePoolInAnyOrder(t *testing.T) {
	t.Parallel()
	nodes := make([]corev1.Node, 1001)
	for i := range nodes {
		nodes[i].Labels = map[string]string{corev1.LabelHostname: fmt.Sprint("n", i), "serial": fmt.Sprint(i), "pool": "gpu"}
		nodes[i].Status.Allocatable = corev1.ResourceList{"memory": resource.MustParse(fmt.Sprint(2_000_100_000+i%7, "Ki")), "nvidia.com/gpu": resource.MustParse("8")}
	}
	nodes[1].Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	nodes[2].Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	pools := fold(nodes)
	require.Len(t, pools, 2)
	assert.Equal(t, map[string]string{corev1.LabelHostname: "*", "serial": "*", "pool": "gpu"}, pools[0].Labels)
	assert.Equal(t, "1000 [] 2000100006Ki, 1 [n2]", fmt.Sprintf("%d %v %s, %d %v", pools[0].Count, pools[0].Hostnames, pools[0].Allocatable.Memory(), pools[1].Count, pools[1].Hostnames))
	slices.Reverse(nodes)
	assert.Equal(t, pools[1], fold(nodes)[1])
}

// take asks a server that has the given YAML, or an error's status, at each path.
func take(t *testing.T, answers map[string]string) (Taken, error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := answers[r.URL.Path+r.URL.Query().Get("continue")]
		if status := map[string]int{"": 404, "403": 403, "500": 500, "503": 503}[answer]; status != 0 || !assert.Equal(t, http.MethodGet, r.Method) {
			w.WriteHeader(status)
			return
		}
		text, err := yaml.YAMLToJSON([]byte(answer))
		assert.NoError(t, err)
		_, _ = w.Write(text)
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL), 0o600))
	client, err := apiclient.Connect(apiclient.Access{Kubeconfig: file})
	require.NoError(t, err)
	return Take(t.Context(), client)
}

func TestWhatIsTakenAndWhatIsUnknown(t *testing.T) {
	t.Parallel()
	group := func(name string) string {
		return fmt.Sprintf("{name: %s, preferredVersion: {groupVersion: %[1]s/v1}, versions: [{groupVersion: %[1]s/v1}]},", name)
	}
	answers := map[string]string{
		"/version": "gitVersion: v1.34.3", "/apis": "groups: [" + group("apiextensions.k8s.io") + group("metrics.k8s.io") + group("argoproj.io") + "]",
		"/api/v1":                       "resources: [{kind: Node}, {kind: ServiceAccount}, {kind: ConfigMap}, {name: pods/eviction, kind: Eviction}]",
		"/apis/apiextensions.k8s.io/v1": "resources: [{kind: CustomResourceDefinition}]", "/apis/metrics.k8s.io/v1": "503", "/apis/argoproj.io/v1": "resources: [{kind: Application}]",
		"/api/v1/nodes":            "403",
		"/api/v1/serviceaccounts":  "{metadata: {continue: '2'}, items: [{metadata: {name: b, namespace: x, resourceVersion: '7', annotations: {token: hunter2}}}]}",
		"/api/v1/serviceaccounts2": "items: [{metadata: {name: a, namespace: x}}, {metadata: {name: going, namespace: x, deletionTimestamp: '2027-01-01T00:00:00Z'}}]",
		"/api/v1/configmaps":       "items: [{metadata: {name: argocd-cm, namespace: gitops}, data: {oidc.config: hunter2, globalProjects: '[]'}}, {metadata: {name: other}, data: {a: hunter2}}]",

		"/apis/argoproj.io/v1/namespaces/gitops/applications": "items: [{spec: {destination: {server: 'https://me:" + "hunter2@east'}}}, {spec: {destination: {name: west}}}]",
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions": "items: [{metadata: {name: a}, spec: {group: g, names: {kind: A}, conversion: hunter2, " +
			"versions: [{name: v1, schema: {openAPIV3Schema: {description: hunter2, properties: {description: {type: string}}}}}]}}]",
	}
	taken, err := take(t, answers)
	require.NoError(t, err)
	text, _, err := taken.Encode(Earlier{})
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter2|resourceVersion|going|Eviction", string(text))
	assert.Contains(t, string(text), "description:\n")

	seen, err := new(Reader).Read("cluster.yaml", text)
	require.NoError(t, err)
	assert.Equal(t, []string{"Node", "metrics.k8s.io/v1"}, seen.Unknown)
	assert.Equal(t, [3]bool{false, true, true}, [3]bool{seen.Knows("Node"), seen.Knows("ServiceAccount"), seen.Serves("metrics.k8s.io/v1", "Any")})
	assert.Equal(t, "a b", seen.Of("ServiceAccount")[0].Name+" "+seen.Of("ServiceAccount")[1].Name)
	assert.Equal(t, []ArgoCD{{Namespace: "gitops", Clusters: []string{"https://east", "west"}}}, seen.ArgoCDs)

	answers["/api/v1/nodes"] = "500"
	_, err = take(t, answers)
	assert.ErrorContains(t, err, "did not list nodes")
}

func TestDeclaredPoolsStay(t *testing.T) {
	t.Parallel()
	taken := Taken{Header: Header{Kind: kind, FormatVersion: formatVersion, Version: "v1.34.3"}}
	text, _, err := taken.Encode(Earlier{})
	require.NoError(t, err)
	const declared = "# for training\ndeclaredPools:\n  - labels: {pool: h100} # on demand\n"
	text = append(text, declared...)
	for range 2 {
		earlier, err := Recall("cluster.yaml", text)
		require.NoError(t, err)
		text, _, err = taken.Encode(earlier)
		require.NoError(t, err)
		assert.Contains(t, string(text), declared)
		assert.Equal(t, 1, strings.Count(string(text), "Written by"))
	}
}

func TestABadFileIsRefused(t *testing.T) {
	t.Parallel()
	const header = "---\nkind: ClusterSnapshot\nformatVersion: 1\nversion: v1.34.3\n"
	for text, want := range map[string]string{
		"other: text": "cluster.yaml: is no snapshot", strings.Replace(header, "1\n", "2\n", 1): `cluster.yaml:3: the format version is "2"`,
		header + "declaredPools: [{lables: {a: b}}]": `cluster.yaml:5: this is no pool: unknown field "lables"`, header + "declaredPools: [{taints: [{key: a}]}]": "a taint needs",
		header + "---\nkind: [": "cluster.yaml:6: the object that starts here is damaged", header + "declaredPool: []": `did you mean "declaredPools"?`,
		header + "---\nkind: Namespace\ndeclaredPools: []": "cluster.yaml:7: pools are declared in the middle", header + "declaredPools: [{count: 0}]": "the count is the most",
	} {
		_, err := new(Reader).Read("cluster.yaml", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestAFileThatWouldBeTooLargeLosesItsLargestSchemas(t *testing.T) {
	t.Parallel()
	var taken Taken
	for name, size := range map[string]int{"large": 15 << 20, "small": 10} {
		schema := map[string]any{"schema": map[string]any{"pattern": strings.Repeat("a", size)}}
		taken.objects = append(taken.objects, unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"name": name}, "spec": map[string]any{"versions": []any{schema}}}})
	}
	text, withoutSchema, err := taken.Encode(Earlier{})
	require.NoError(t, err)
	assert.Equal(t, []string{"large"}, withoutSchema)
	assert.Less(t, len(text), 1000)
}
