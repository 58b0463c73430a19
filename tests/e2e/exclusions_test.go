//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// assertSameExclusions holds verify to the objects that the controller says it excludes:
// with the stock argocd-cm, if the lab has it, and then with other settings, which stay.
func assertSameExclusions(t *testing.T, argo *lab.ArgoCD) {
	t.Helper()
	stock := argo.Kubectl(t, "-n", "argocd", "get", "configmap", "argocd-cm", "-o", `jsonpath={.data.resource\.exclusions}`)
	var rules []struct{ APIGroups, Kinds []string }
	require.NoError(t, yaml.Unmarshal([]byte(stock+"\n- {apiGroups: ['', events.k8s.io, metrics.k8s.io, coordination.k8s.io, a.example.com], kinds: [Event, Lease, ConfigMap]}"), &rules))
	var objects []string
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, kind := range rule.Kinds {
				objects = append(objects, fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}}\n", strings.TrimPrefix(group+"/v1", "/"), kind, strings.ToLower(kind)+"-of-"+group+"0"))
			}
		}
	}
	slices.Sort(objects)
	repo, shell := lab.ServeGit(t, fixture.Files{"kinds/all.yaml": strings.Join(slices.Compact(objects), "")}), lab.NewShell(t)
	root := fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: kinds, namespace: argocd}, spec: {project: default, "+
		"source: {repoURL: %q, targetRevision: main, path: kinds}, destination: {name: in-cluster, namespace: default}}}\n", repo.URL)
	argo.Apply(t, root)

	compare := func(settings string) {
		fixture.Files{"root.yaml": root + settings}.Write(t, repo.Dir)
		var report struct {
			Findings []struct{ Rule, Object string }
		}
		require.NoError(t, json.Unmarshal([]byte(shell.Try(t, "aicr", "verify", repo.Dir, "--root=root.yaml", "--offline", "--format=json").Stdout), &report))
		var ours []string
		for _, finding := range report.Findings {
			if finding.Rule == "excluded-kind" {
				ours = append(ours, finding.Object[strings.LastIndexAny(finding.Object, " /")+1:])
			}
		}
		assert.Contains(t, ours, "lease-of-coordination.k8s.io0")
		slices.Sort(ours)
		lab.Await(t, "the controller excludes what verify names", func() error {
			argo.Refresh(t, "kinds")
			app, _ := argo.Application(t, "kinds")
			var theirs []string
			for _, condition := range app.Status.Conditions {
				if condition.Type == "ExcludedResourceWarning" {
					theirs = append(theirs, strings.Fields(condition.Message)[2])
				}
			}
			if slices.Sort(theirs); !slices.Equal(theirs, ours) {
				return fmt.Errorf("the controller excludes %v, and verify %v", theirs, ours)
			}
			return nil
		})
	}
	if stock != "" {
		compare("")
	}
	const own = `data:
  resource.exclusions: "[{apiGroups: ['*.example.com'], kinds: [Lease]}, {kinds: [ConfigMap], clusters: ['https://other.*']}]"
  resource.inclusions: "[{apiGroups: ['', '*.example.com', '*.k8s.io'], kinds: ['*'], clusters: ['https://kubernetes.*']}, {apiGroups: [cilium.io], clusters: [other]}]"
`
	fixture.Files{"patch.yaml": own}.Write(t, shell.Dir)
	argo.Configure(t, filepath.Join(shell.Dir, "patch.yaml"))
	compare("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n" + own)
}
