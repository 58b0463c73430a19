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

const gadgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, labels: {type: object, additionalProperties: {type: string}}}}
`

// The group aicr.run renumbers the folders and turns server-side apply on, for children that are live.
func TestTodaysMeaningRecreatesNoWorkload(t *testing.T) {
	t.Parallel()
	g := newGitOps(t, startPatchedArgoCD(t), "generation")
	charts := lab.ServeHelm(t, workloadChart(t)).URL
	deploy := func(apiVersion, size string, deployments ...string) lab.Objects {
		dir := t.TempDir()
		fixture.Files{
			"crd.yaml":    gadgetCRD,
			"gadget.yaml": "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: one}, spec: {size: " + size + ", labels: null}}",
			"recipe.yaml": "apiVersion: " + apiVersion + "\n" + toYAML(t, map[string][]component{"componentRefs": {
				workload(charts, "generation", "web", values{"deployments": deployments}),
				{Name: "crds", Namespace: "generation", Manifests: []string{"crd.yaml"}},
				{Name: "gadgets", Namespace: "generation", Manifests: []string{"gadget.yaml"}},
			}}),
		}.Write(t, dir)
		g.commit(t, filepath.Join(dir, "recipe.yaml"))
		g.applyRoot(t)
		g.awaitSettled(t)
		return g.argo.ObjectsIn(t, "generation")
	}
	gadget := func() string {
		return g.argo.Kubectl(t, "get", "gadget", "one", "-n", "generation", "-o", "jsonpath={.metadata.uid} {.spec.size}")
	}
	before := deploy("aicr.nvidia.com/v1alpha1", "1", "mine").UIDs()
	uid, _, _ := strings.Cut(gadget(), " ")
	require.GreaterOrEqual(t, len(before), 4, "a ConfigMap, a Deployment, its ReplicaSet and its Pod")

	deploy("aicr.run/v1", "1", "mine")
	// A change makes each child apply again, now in the new way.
	after := deploy("aicr.run/v1", "2", "mine", "more").UIDs()
	assert.Subset(t, after, before)
	assert.Equal(t, uid+" 2", strings.TrimSpace(gadget()))
	assert.Contains(t, g.argo.Kubectl(t, "get", "deployments", "-n", "generation", "--show-managed-fields", "-o", "jsonpath={..managedFields[*].operation}"), "Apply")
	assert.FileExists(t, filepath.Join(g.dir(), "003-web", "application.yaml"))
}
