package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAnOutlineDropsNodesAndWholeBringsThemBackOnTheirLines(t *testing.T) {
	t.Parallel()
	objects, err := ParseLeniently("all.yaml", []byte(`# a comment
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
data: {key: value}
---

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: as.example.com, annotations: {helm.sh/hook: test}}
spec:
  group: example.com
  names: {kind: A}
  versions:
    - {name: v1, schema: &shared {openAPIV3Schema: {type: object}}}
    - {name: v2, schema: *shared}
--- {apiVersion: v1, kind: Secret, metadata: {generateName: third-}, data: {}}
---
{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "listed"}}]}
`))
	require.NoError(t, err)
	require.Len(t, objects, 4)
	for _, object := range objects {
		assert.Equal(t, object, object.Outline().Whole())
	}

	assert.Nil(t, yamldoc.Lookup(objects[0].Outline().Place.Node, "data"))
	crd := objects[1].Outline()
	group, kind, _ := crd.Defines()
	assert.Equal(t, "example.com/A", group+"/"+kind)
	assert.Equal(t, map[string]string{"helm.sh/hook": "test"}, crd.Annotations())
	assert.Nil(t, yamldoc.Lookup(yamldoc.Items(crd.Place.Node, "spec", "versions")[0], "schema"))
}
