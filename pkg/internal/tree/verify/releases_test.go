package verify_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func findingsUnder(t *testing.T, policy apply.Policy, files treetest.Files) []string {
	t.Helper()
	return findings(t, treetest.Bundle{Files: files, Policy: policy}.WalkWith(t, walk.Options{}))
}

func asHook(object, hook string, weight int) string {
	return strings.Replace(object, "metadata: {", fmt.Sprintf("metadata: {annotations: {helm.sh/hook: %s, helm.sh/hook-weight: '%d'}, ", hook, weight), 1)
}

func TestAChartCannotUseACRDOfItsTemplates(t *testing.T) {
	t.Parallel()
	crd, user := treetest.CRD("A", "Cluster", ""), treetest.Object("example.com/v1", "A", "a", "")
	guarded := func(condition string) string { return crd + "{{ if " + condition + " }}\n" + user + "{{ end }}" }
	for name, c := range map[string]struct {
		template string
		more     treetest.Files
		fails    bool
	}{
		"two of the kind":            {crd + user + treetest.Object("example.com/v1", "A", "b", ""), nil, true},
		"in crds/":                   {user, treetest.Files{"002-b/crds/a.yaml": crd}, false},
		"in a subchart's crds/":      {user, treetest.Chart("002-b/charts/templates", "").With(treetest.Files{"002-b/charts/templates/crds/a.yaml": crd}), false},
		"in templates/crds/":         {user, treetest.Files{"002-b/templates/crds/a.yaml": crd}, true},
		"the CRD is a hook":          {asHook(crd, "pre-install", 0) + user, nil, true},
		"used after the install":     {crd + asHook(user, "post-install", 0), nil, false},
		"used before the install":    {crd + asHook(user, "pre-install", 0), nil, true},
		"used before an upgrade":     {crd + asHook(user, "pre-upgrade", 0), nil, false},
		"hooks in order":             {asHook(crd, "pre-install", 1) + asHook(user, "pre-install", 2), nil, false},
		"hooks out of order":         {asHook(crd, "pre-install", 2) + asHook(user, "pre-install", 1), nil, true},
		"guarded":                    {guarded(`.Capabilities.APIVersions.Has "example.com/v1"`), nil, false},
		"guarded by a computed name": {guarded(`.Capabilities.APIVersions.Has (print "example.com/v1/" "A")`), nil, false},
		"guarded by another API":     {guarded(`.Capabilities.APIVersions.Has (print "apps/" "v1")`), nil, true},
		"from an earlier release":    {crd + user, treetest.Chart("001-a", "").With(treetest.Files{"001-a/crds/a.yaml": crd}), false},
		"from a later release":       {crd + user, treetest.Chart("003-c", "").With(treetest.Files{"003-c/crds/a.yaml": crd}), true},
	} {
		for _, policy := range []apply.Policy{apply.Helm{}, apply.Flux{}} {
			found := strings.Join(findingsUnder(t, policy, treetest.Chart("002-b", c.template).With(c.more)), "\n")
			assert.Equal(t, map[bool]int{true: 1}[c.fails], strings.Count(found, "error templated-crd"), "%s: %s", name, found)
		}
	}
	files := treetest.Chart("002-b", crd+user)
	for _, given := range []cluster.Cluster{cluster.Cluster{}.With(treetest.Outlines(t, crd)), {APIs: []string{"example.com/v1"}}} {
		assert.Empty(t, findings(t, treetest.Bundle{Files: files}.WalkWith(t, walk.Options{Cluster: given})))
	}
	assert.Contains(t, findingsUnder(t, apply.Flux{}, files.With(treetest.Chart("001-a", "{{ fail `no` }}"))), "warning templated-crd")
}

func TestOnlyWhatHelmStoresCountsTowardsItsSecret(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 800_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	rendered := treetest.Object("v1", "ConfigMap", "a", "binaryData: {a: "+base64.StdEncoding.EncodeToString(noise[:400_000])+"}")
	subchart := treetest.Chart("001-a/charts/sub", "")
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"a file":                 {treetest.Files{"001-a/noise": string(noise)}, []string{"error oversized-release"}},
		"one that just fits":     {treetest.Files{"001-a/noise": string(noise[:779_000])}, []string{"warning oversized-release"}},
		"one that packs well":    {treetest.Files{"001-a/text": strings.Repeat("text ", 900_000)}, nil},
		"one that is ignored":    {treetest.Files{"001-a/noise": string(noise), "001-a/.helmignore": "noise"}, nil},
		"a subchart's file":      {subchart.With(treetest.Files{"001-a/charts/sub/noise": string(noise)}), nil},
		"a template with output": {treetest.Files{"001-a/templates/a.yaml": rendered}, []string{"error oversized-release"}},
		"only its output":        {subchart.With(treetest.Files{"001-a/charts/sub/templates/a.yaml": rendered}), nil},
		"crds/, which is a file": {treetest.Files{"001-a/crds/a.yaml": rendered}, nil},
	} {
		assert.Equal(t, c.want, findingsUnder(t, apply.Helm{}, treetest.Chart("001-a", "").With(c.files)), name)
	}
}

func TestFluxAppliesOnTheServer(t *testing.T) {
	t.Parallel()
	crd := treetest.Files{"001-a/crds/a.yaml": treetest.CRD("A", "Cluster", "b: {type: object}, c: {type: object, nullable: true}")}
	for objects, want := range map[string][2][]string{
		pod("env: [{name: A}, {name: A}]"):                           {{"error invalid-object spec.containers[0].env[1]"}, nil},
		asHook(pod("env: [{name: A}, {name: A}]"), "pre-install", 0): {{"error invalid-object spec.containers[0].env[1]"}, nil},
		pod("ports: [{containerPort: 1}, {containerPort: 1}]"):       {{"error invalid-object spec.containers[0].ports[1]"}, nil},
		pod("imag: a"): {{"error unknown-field spec.containers[0].imag"}, {"warning unknown-field spec.containers[0].imag"}},
		treetest.Object("example.com/v1", "A", "a", "spec: {b: null}"): {{"error null-field spec.b"}, nil},
		treetest.Object("example.com/v1", "A", "a", "spec: {c: null}"): {nil, nil},
		treetest.Object("example.com/v1", "B", "a", "spec: {b: null}"): {{"warning null-field spec.b"}, nil},
	} {
		files := treetest.Chart("001-a", objects).With(crd)
		assert.Equal(t, want, [2][]string{findingsUnder(t, apply.Flux{}, files), findingsUnder(t, apply.Flux{IsClientSide: true}, files)}, objects)
	}
}

// throughKustomize does to a release's objects what Helm and Flux do to label them.
func throughKustomize(objects string) error {
	nodes, err := kio.ParseAll(objects)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if err := node.PipeE(kyaml.SetAnnotation("postrenderer.helm.sh/postrender-filename", "all.yaml")); err != nil {
			return err
		}
	}
	merged, err := kio.StringAll(nodes)
	if err != nil {
		return err
	}
	resources, err := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes([]byte(merged))
	if err == nil {
		_, err = resources.AsYaml()
	}
	return err
}

func TestFluxRefusesWhatKustomizeDoes(t *testing.T) {
	t.Parallel()
	one, role := treetest.ConfigMap("a"), func(name string) string {
		return treetest.Object("rbac.authorization.k8s.io/v1", "ClusterRole", name, "")
	}
	refused := 0
	for _, objects := range []string{
		one, one + one, one + treetest.ConfigMap("a, namespace: shop"), one + treetest.ConfigMap("a, namespace: default"), role("a") + role("a, namespace: shop"),
		treetest.Object("example.com/v1", "A", "a", "") + treetest.Object("example.com/v2", "A", "a", ""),
		treetest.ConfigMap("a, labels: {b: c, b: c}"), treetest.ConfigMap("a, annotations: {b: c, b: d}"), treetest.ConfigMap("a, labels: {}, labels: {}"),
		treetest.ConfigMap("a, annotations: {b: c}, annotations: {d: e}"), treetest.ConfigMap("a, annotations: {}, annotations: {d: e}"), treetest.ConfigMap("a, annotations: null, annotations: {d: e}"), treetest.ConfigMap("a, annotations: {d: e}, annotations: {}"),
		treetest.Object("v1", "ConfigMap", "a", "data: {b: c, 'b': d}"), pod("image: b"),
		treetest.Object("v1", "ConfigMap", "a, labels: &both {b: c}", "data: {<<: *both, b: d}"),
		treetest.Object("v1", "ConfigMap", "a, labels: &both {b: c}", "data: {<<: *both, <<: *both}"),
		treetest.Object("v1", "ConfigMap", "a", "data: {9000: a}"), treetest.Object("v1", "ConfigMap", "a", "data: {'9000': a, on: b}"), treetest.Object("v1", "ConfigMap", "a", "data: {true: a}"),
		treetest.Object("v1", "ConfigMap", "a", "data: {2030-01-31: a}"), treetest.ConfigMap("a, annotations: {1: a}"), treetest.ConfigMap("a, labels: {1.5: a}"),
		"apiVersion: v1\nkind: ConfigMap\napiVersion: v1\nmetadata:\n  name: a\n",
	} {
		err := throughKustomize(objects)
		found := strings.Join(findingsUnder(t, apply.Flux{IsClientSide: true}, treetest.Chart("001-a", objects)), "\n")
		if assert.Equal(t, err != nil, strings.HasPrefix(found, "error repeated-") || strings.HasPrefix(found, "error unquoted"), "%s%v\n%s", objects, err, found); err != nil {
			refused++
			assert.NotContains(t, found, "\n", "it is said once")
			assert.NotContains(t, fmt.Sprint(findingsUnder(t, apply.Helm{}, treetest.Chart("001-a", objects))), "error", objects)
		}
	}
	require.Greater(t, refused, 5)
	assert.Empty(t, findingsUnder(t, apply.Flux{}, treetest.Chart("001-a", asHook(treetest.ConfigMap("a, labels: {b: c, b: c}"), "pre-install", 0))))
	assert.Equal(t, []string{"error repeated-key stringData"}, findingsUnder(t, apply.Flux{}, treetest.Chart("001-a", treetest.Object("v1", "Secret", "a", "stringData: {b: '', b: ''}"))))
}

func TestFluxIgnoresWhatIsNoCRDInTheCRDsFolder(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("001-a", "").With(treetest.Files{"001-a/crds/a.yaml": pod("imag: a")})
	assert.Equal(t, []string{"warning ignored-object"}, findingsUnder(t, apply.Flux{}, files.With(treetest.Chart("002-b", pod("")))))
	assert.Equal(t, []string{"warning unknown-field spec.containers[0].imag"}, findingsUnder(t, apply.Helm{}, files))
}

func TestACRDThatItsReleaseLeavesYieldsToTheClusters(t *testing.T) {
	t.Parallel()
	old := treetest.CRD("A", "Cluster", "")
	files := treetest.Chart("002-b", treetest.Object("example.com/v1", "A", "a", "spec: {b: c}")).With(treetest.Files{"002-b/crds/a.yaml": treetest.CRD("A", "Cluster", "b: {type: string}")})
	given, leaves, dropped := walk.Options{Cluster: cluster.Cluster{}.With(treetest.Outlines(t, old))}, apply.Helm{LeavesCRDs: true}, []string{"warning unknown-field spec.b"}
	assert.Empty(t, findings(t, treetest.Bundle{Files: files}.WalkWith(t, given)))
	assert.Empty(t, findingsUnder(t, leaves, files))
	assert.Equal(t, dropped, findings(t, treetest.Bundle{Files: files, Policy: leaves}.WalkWith(t, given)))
	assert.Equal(t, dropped, findingsUnder(t, leaves, files.With(treetest.Chart("001-a", old))))
}

func TestFluxChangesOrDropsWhatKustomizeDoes(t *testing.T) {
	t.Parallel()
	for objects, want := range map[string][]string{
		treetest.Object("v1", "ConfigMap", "a", "data: {b: 2030-01-31}"):                            {"warning unquoted data.b"},
		treetest.Object("v1", "ConfigMap", "a", "data: {b: '2030-01-31', c: 2030-01-31T00:00:00Z}"): nil,
		treetest.ConfigMap("a, annotations: {config.kubernetes.io/local-config: 'true'}"):           {"warning ignored-object"},
	} {
		assert.Equal(t, want, findingsUnder(t, apply.Flux{}, treetest.Chart("001-a", objects)), objects)
		assert.Empty(t, findingsUnder(t, apply.Helm{}, treetest.Chart("001-a", objects)), objects)
	}
}
