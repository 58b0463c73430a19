package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestADestinationThatNamesNoCluster(t *testing.T) {
	t.Parallel()
	for destination, want := range map[string]string{
		"server: 'https://kubernetes.default.svc/'": "",
		"server: 'https://edge.example.com'":        "",
		"name: ci-cluster":                          "",
		"name: int-cluster":                         "",
		"name: edge":                                "",
		"server: in-cluster":                        "error destination",
		"server: kubernetes.default.svc":            "error destination",
		"server: 'https://kubernetes.defualt.svc'":  "warning destination",
		"name: incluster":                           "warning destination",
	} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Destination: "namespace: shop, " + destination}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}
		assert.Equal(t, want, strings.Join(findings(t, files.Walk(t)), "\n"), destination)
	}
}

func TestAnOCIURLMayNameItsChartAtGreaterLength(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{"oci://registry.example.com/charts/web-gateway": "warning not-checked", "oci://registry.example.com/web-team": "error oci-parent"} {
		root := strings.Replace(treetest.App{Name: "a", Source: "chart: web, targetRevision: 1.0.0"}.YAML(), treetest.Repo, url, 1)
		assert.Equal(t, []string{want}, findings(t, treetest.Files{"root.yaml": root}.Walk(t)), url)
	}
}

func TestARepoURLWithASlip(t *testing.T) {
	t.Parallel()
	const unchecked = "warning not-checked"
	for _, c := range []struct {
		url, path string
		want      []string
	}{
		{"hhttps://git.example.com/other.git", "absent", []string{"error misspelt-repo", unchecked}},
		{"https:/git.example.com/other.git", "absent", []string{"error misspelt-repo", unchecked}},
		{"ssh://git.example.com/other.git", "absent", []string{unchecked}},
		{"https://git.example.com/gitpos.git", "leaf", []string{"warning misspelt-repo", unchecked}},
		{"https://git.exampel.com/gitops.git", "leaf", []string{"warning misspelt-repo", unchecked}},
		{"https://git.example.com/gitpos.git", "absent", []string{unchecked}},
		{"https://git.example.com/gitops2.git", "leaf", []string{unchecked}},
		{"https://git.example.com/upstream/gitops.git", "leaf", []string{unchecked}},
	} {
		child := strings.Replace(treetest.App{Name: "child", Path: c.path, Source: "targetRevision: v1.0.0"}.YAML(), treetest.Repo, c.url, 1)
		files := treetest.Files{"a.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/child.yaml": child, "leaf/a.yaml": treetest.ConfigMap("a")}
		assert.ElementsMatch(t, c.want, findings(t, files.Walk(t)), c.url)
	}
}
