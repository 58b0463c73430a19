package images_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/images"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestImagesAreListedForEachClusterWithoutThoseOfTests(t *testing.T) {
	t.Parallel()
	pod := func(metadata, image string) string {
		return treetest.Object("v1", "Pod", metadata, "spec: {containers: [{name: a, image: '"+image+"'}]}")
	}
	listing, err := images.Find(treetest.Files{
		"root.yaml":  treetest.App{Name: "a", Path: "m"}.YAML() + treetest.App{Name: "b", Path: "m"}.YAML() + treetest.App{Name: "c", Path: "m", Destination: "name: edge"}.YAML(),
		"m/all.yaml": pod("a", "registry.example.com/web:1") + pod("test, annotations: {helm.sh/hook: test}", "registry.example.com/test:1"),
	}.Walk(t), nil)
	require.NoError(t, err)
	assert.Equal(t, []images.Use{
		{Cluster: "edge", Image: "registry.example.com/web:1", Applications: []string{"c"}},
		{Cluster: "in-cluster", Image: "registry.example.com/web:1", Applications: []string{"a", "b"}},
	}, listing.Images)
}
