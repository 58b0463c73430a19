package relocate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

func TestAnImageMovesIfAnyDeployerAppliesItsObject(t *testing.T) {
	mirrors, err := image.ParseMirrors([]string{"*=mirror.example.com"})
	require.NoError(t, err)
	for annotation, want := range map[string]string{"": "mirror.example.com/", "argocd.argoproj.io/hook: Skip": "mirror.example.com/", "helm.sh/hook: test": "image: nginx"} {
		objects, err := manifest.ParseLeniently("", []byte("{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {"+annotation+"}}, spec: {containers: [{image: nginx}]}}"))
		require.NoError(t, err)
		moved, _, err := Relocator{Mirrors: mirrors}.Objects(objects)
		require.NoError(t, err)
		text, err := moved[0].YAML()
		require.NoError(t, err)
		assert.Contains(t, string(text), want, annotation)
	}
}
