package terraform

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAResourceIsReadAsAnApplication(t *testing.T) {
	t.Parallel()
	resource := func(name, more string) string {
		return fmt.Sprintf(`
resource "argocd_application" %q {
  %s
  metadata { name = %[1]q }
  spec {
    source {
      repo_url = "https://git.example.com/gitops.git"
      path     = "clusters/prod/001-%[1]s"
    }
  }
}`, name, more)
	}
	text := yamldoc.MarkerStart + resource("first", "cascade = true") + resource("second", "depends_on = [argocd_application.first]\ncount = 0")
	bundle, found, err := Deployer{}.Read(fstest.MapFS{"main.tf": {Data: []byte(text)}}, ".")
	require.NoError(t, err)
	require.True(t, found)
	first, second := bundle.Releases[0], bundle.Releases[1]
	assert.Equal(t, "clusters/prod", bundle.Base)
	assert.Equal(t, apply.ArgoCD{Cascades: true}, first.Unit.Policy)
	assert.Equal(t, "clusters/prod/001-first", first.Unit.Sources[0].Path)
	assert.Equal(t, []string{"count"}, second.Unit.Unfollowed)
	assert.True(t, second.Awaits(first))
}
