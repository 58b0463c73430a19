package fetch

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

func TestAReasonIsShortInertAndMasked(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{ //nolint:gosec // these are the tokens to mask
		"":                                   " (DENIED)",
		"quota exceeded":                     " (DENIED: quota exceeded)",
		"a\n  fix: b\x1b[2J ##[error]":       ` (DENIED: a\n  fix: b\x1b[2J ##\[error])`,
		"got Bearer abc here":                " (DENIED: got *** here)",
		"got " + strings.Repeat("aB3", 20):   " (DENIED: got ***)",
		"see https://example.com/?token=abc": " (DENIED: see https://example.com/?token=***)",
		strings.Repeat("é ", 1000):           " (DENIED: " + strings.Repeat("é ", 146) + "...)",
	} {
		assert.Equal(t, want, reasonOf(&errcode.ErrorResponse{Errors: errcode.Errors{{Code: "DENIED", Message: message}}}))
	}
	assert.Empty(t, reasonOf(&errcode.ErrorResponse{Errors: errcode.Errors{{}}}))
}

func TestAnArtifactsFailureHasOneRemedy(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", t.TempDir()+"/none.json")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for isOffline, want := range map[bool]string{false: "fix: check the name and the tag", true: "fix: leave out --offline"} {
		client := New(Options{PlainHTTP: true, Offline: isOffline})
		for _, revision := range []string{"v1", ">=1.0.0"} {
			_, _, err := client.Artifact(t.Context(), strings.Replace(server.URL, "http", "oci", 1)+"/stack", revision)
			require.ErrorContains(t, err, want)
			assert.Equal(t, 1, strings.Count(err.Error(), "fix:"), err)
			assert.Equal(t, isOffline, IsOutOfReach(err))
		}
		client.Close()
	}
}
