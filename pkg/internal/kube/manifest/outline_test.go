package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		assert.Equal(t, object, object.Outline(false).Whole())
		assert.Same(t, object.Place.Node, object.Outline(true).Whole().Place.Node)
	}

	outlines := Outlines(objects, false)
	assert.Nil(t, outlines[0].node)
	assert.Equal(t, &Definition{Group: "example.com", Kind: "A", APIs: []string{"example.com/v1", "example.com/v1/A", "example.com/v2", "example.com/v2/A"}}, outlines[1].Defines)
	assert.Equal(t, map[string]string{"helm.sh/hook": "test"}, outlines[1].Annotations)
	assert.Equal(t, "third-", outlines[2].GenerateName)
	assert.NotEqual(t, outlines[0].Digest, outlines[3].Digest)
	assert.Equal(t, outlines[3].Digest, objects[3].Outline(true).Digest)
}
