//go:build e2e

package lab

import (
	"testing"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// ServeArtifactForms serves the forms of an OCI source at a URL.
func ServeArtifactForms(t *testing.T) (url string, forms map[string]fixture.ArtifactForm) {
	t.Helper()
	server := ServeRegistry(t)
	return "oci://" + server.Host + "/forms", server.storage.PushArtifactForms(t)
}
