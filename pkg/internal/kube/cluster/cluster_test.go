package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

func parse(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.ParseLeniently("", []byte(text))
	require.NoError(t, err)
	return objects[0]
}

func TestALaterCRDTakesThePlaceOfAnEarlierOne(t *testing.T) {
	t.Parallel()
	crd := func(scope, version string) []*manifest.Outline {
		return []*manifest.Outline{parse(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, "+
			"spec: {group: a.k8s.io, scope: "+scope+", names: {kind: Node}, versions: [{name: "+version+"}, {name: v0, served: false}]}}").Outline(false)}
	}
	scope := func(c cluster.Cluster, group string) string { return fmt.Sprint(c.Scope(group, "Node")) }
	bare := cluster.Cluster{APIs: []string{"given/v1"}}
	first := bare.With(crd("Cluster", "v1"))
	second := first.With(crd("Namespaced", "v2"))
	assert.Equal(t, "true true", scope(bare, ""))
	assert.Equal(t, "false false", scope(bare, "a.k8s.io"))
	assert.Equal(t, "true true", scope(first, "a.k8s.io"))
	assert.Equal(t, "false true", scope(second, "a.k8s.io"))
	assert.Equal(t, []string{"given/v1", "a.k8s.io/v2", "a.k8s.io/v2/Node"}, second.Capabilities())
}
