package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyWhatMayExistIsOutOfReach(t *testing.T) {
	t.Setenv("AICR_CACHE_DIR", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	byStatus := map[int]error{}
	for status, want := range map[int]bool{http.StatusUnauthorized: true, http.StatusForbidden: true, http.StatusBadGateway: true, http.StatusNotFound: false, 0: true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if t.Cleanup(server.Close); status == 0 {
			server.Close()
		}
		client := New(Options{PlainHTTP: true})
		client.firstPause = 0
		t.Cleanup(client.Close)
		registry := strings.Replace(server.URL, "http", "oci", 1)
		_, indexErr := client.Chart(t.Context(), Reference{Source: server.URL, Chart: "web", Version: "1.0.0"}, nil)
		_, registryErr := client.Chart(t.Context(), Reference{Source: registry + "/charts", Chart: "web", Version: "1.0.0"}, nil)
		_, _, artifactErr := client.Artifact(t.Context(), registry+"/files", "v1")
		_, gitErr := client.Checkout(t.Context(), server.URL+"/a.git", "main", nil)
		for _, err := range []error{indexErr, registryErr, artifactErr, gitErr} {
			require.Error(t, err)
			assert.Equal(t, want, IsOutOfReach(fmt.Errorf("a: %w", err)), "%d: %v", status, err)
		}
		byStatus[status] = indexErr
	}
	assert.True(t, IsOutOfReach(errors.Join(byStatus[0], byStatus[http.StatusForbidden])))
	assert.False(t, IsOutOfReach(errors.Join(byStatus[0], byStatus[http.StatusNotFound])))
}
