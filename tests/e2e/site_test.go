//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func exampleSite() string { return filepath.Join(fixture.Root(), "docs", "examples", "site") }

func TestExampleSite(t *testing.T) {
	t.Parallel()
	management, tenant := lab.StartArgoCD(t), lab.StartCluster(t)
	management.Register(t, "tenant-a", tenant)
	managementBefore, tenantBefore := management.Objects(t), tenant.Objects(t)
	g := newGitOps(t, management, "nvidia-stack")
	commit := func(site string) {
		g.shell.Run(t, "aicr", "bundle", "--site="+filepath.Join(site, "site.yaml"), "--repo="+g.repo.URL, "--output="+g.dir())
		g.push(t, nil)
	}
	commit(exampleSite())
	management.Configure(t, filepath.Join(g.dir(), "argocd-cm-patch.yaml"))
	g.applyRoot(t)

	g.awaitSettled(t, "tenant-a-storage", "tenant-a-datasets")
	g.letArgoCDAct(t)
	onManagement := []string{
		"AppProject argocd/management", "AppProject argocd/tenant-a", "Deployment hosted-tenant-a/control-plane", "Deployment platform/portal",
		"Namespace hosted-tenant-a", "Namespace platform",
	}
	onTenant := []string{"DaemonSet gpu-system/gpu-agent", "Deployment telemetry/telemetry", "Namespace gpu-system", "Namespace telemetry"}
	assert.ElementsMatch(t, onManagement, management.Objects(t).Since(managementBefore).Deployed().Keys())
	assert.ElementsMatch(t, onTenant, tenant.Objects(t).Since(tenantBefore).Deployed().Keys(), "the waves after the held ones, and nothing held")
	agents := tenant.Objects(t).OfKind("Pod").In("gpu-system")
	require.Len(t, agents, 1)
	assert.Equal(t, "gpu-0", agents.Field(t, agents.Keys()[0], "spec", "nodeName"))
	g.assertRenderMatches(t)

	released, inputs := t.TempDir(), fixture.Read(t, exampleSite())
	inputs["site.yaml"] = strings.Replace(inputs["site.yaml"], "hold: [storage]", "hold: []", 1)
	inputs.Write(t, released)
	commit(released)
	projects := map[string]string{}
	for _, app := range g.awaitSettled(t) {
		projects[app.Metadata.Name] = app.Spec.Project
	}
	assert.Equal(t, map[string]string{
		"nvidia-stack": "default", "management-nvidia-stack": "default", "tenant-a-nvidia-stack": "default", "management-portal": "management",
		"tenant-a-control-plane": "tenant-a", "tenant-a-storage": "tenant-a", "tenant-a-datasets": "tenant-a",
		"tenant-a-gpu-agent": "tenant-a", "tenant-a-telemetry": "tenant-a",
	}, projects)
	assert.ElementsMatch(t, onManagement, management.Objects(t).Since(managementBefore).Deployed().Keys())
	assert.ElementsMatch(t, append(onTenant, "StorageClass scratch", "Namespace datasets", "ConfigMap datasets/dataset-defaults"),
		tenant.Objects(t).Since(tenantBefore).Deployed().Keys())
	g.assertRenderMatches(t)
}
