package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

func excludedIn(t *testing.T, files treetest.Files) string {
	t.Helper()
	var found []string
	for _, finding := range verify.Run(t.Context(), files.Walk(t), verify.Options{}).Findings {
		if kind, _, _ := strings.Cut(finding.Object, " "); finding.Rule == "excluded-kind" {
			found = append(found, string(finding.Severity)+" "+kind)
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

func TestExcludedKindsAreErrorsOnlyWithProof(t *testing.T) {
	t.Parallel()
	const here, there, named = "name: in-cluster", "server: 'https://far.example.com'", "name: far"
	objects := treetest.Object("v1", "Endpoints", "a", "") + treetest.Object("v1", "ServiceAccount", "a", "") +
		treetest.Object("v1", "Event", "a, annotations: {argocd.argoproj.io/hook: Skip}", "")
	for _, c := range []struct{ destination, data, want string }{
		{here, "url: a", "warning Endpoints"},
		{here, "resource.exclusions: ''", ""},
		{here, "resource.exclusions: '[{apiGroups: [\"*\"], kinds: [Endpoints]}]'", "error Endpoints"},
		{here, "resource.exclusions: '[{apiGroups: [apps], kinds: [Endpoints]}, {kinds: [\"Service*\"]}]'", ""},
		{here, "resource.inclusions: '[{kinds: [ConfigMap, Endpoints]}]'", "error ServiceAccount, warning Endpoints"},
		{here, "resource.exclusions: '[{clusters: [\"https://far.*\"]}]'", ""},
		{there, "resource.exclusions: '[{clusters: [\"https://far.*\"]}]'", "error Endpoints, error ServiceAccount"},
		{named, "resource.exclusions: '[{clusters: [\"https://far.*\"]}]'", ""},
		{named, "resource.exclusions: '[{kinds: [Endpoints], clusters: [\"*\"]}]'", "error Endpoints"},
		{named, "resource.exclusions: '', resource.inclusions: '[{kinds: [ConfigMap]}, {kinds: [Endpoints], clusters: [a]}]'", "error ServiceAccount"},
		{here, "resource.exclusions: 'kinds: [Endpoints]'", "error ConfigMap"},
	} {
		assert.Equal(t, c.want, excludedIn(t, treetest.Files{
			"root.yaml":  treetest.App{Name: "a", Path: "m", Destination: c.destination}.YAML() + treetest.App{Name: "argo", Path: "argo", Destination: here + ", namespace: argocd"}.YAML(),
			"m/all.yaml": objects, "argo/cm.yaml": treetest.Object("v1", "ConfigMap", "argocd-cm", "data: {"+c.data+"}"),
		}), c)
	}

	settings := treetest.Object("v1", "ConfigMap", "argocd-cm", "data: {resource.exclusions: '[{kinds: [ServiceAccount]}]'}")
	files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/all.yaml": objects + treetest.Object("coordination.k8s.io/v1", "Lease", "a", "")}
	assert.Equal(t, "error Lease, warning Endpoints", excludedIn(t, files))
	assert.Equal(t, "error Lease, warning ServiceAccount", excludedIn(t, files.With(treetest.Files{"cm.yaml": settings})))
	assert.Equal(t, "error Lease, warning Endpoints", excludedIn(t, files.With(treetest.Files{
		"spoke.yaml": treetest.App{Name: "spoke", Path: "argo", Destination: there + ", namespace: argocd"}.YAML(), "argo/cm.yaml": settings,
	})), "that argocd-cm is another Argo CD's")
	assert.Empty(t, findings(t, releasesIn(t, treetest.Chart("001-a", treetest.Object("coordination.k8s.io/v1", "Lease", "a", "")))))
}

func TestAnArgoCDReadsOnlyTheSettingsInItsNamespace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ application, settings, want string }{
		{"argocd", "team-b", "warning Endpoints"},
		{"gitops", "gitops", "error ServiceAccount"},
		{"team-a", "argocd", "warning ServiceAccount"},
		{"argocd", "''", "warning ServiceAccount"},
	} {
		in := "namespace: " + c.application
		assert.Equal(t, c.want, excludedIn(t, treetest.Files{
			"root.yaml": treetest.App{Name: "a", Path: "m", Metadata: in}.YAML() +
				treetest.App{Name: "argo", Path: "argo", Metadata: in, Destination: "name: in-cluster, namespace: " + c.settings}.YAML(),
			"m/all.yaml":   treetest.Object("v1", "Endpoints", "a", "") + treetest.Object("v1", "ServiceAccount", "a", ""),
			"argo/cm.yaml": treetest.Object("v1", "ConfigMap", "argocd-cm", "data: {resource.exclusions: '[{kinds: [ServiceAccount]}]'}"),
		}), c)
	}
}
