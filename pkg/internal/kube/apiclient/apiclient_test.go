package apiclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// behindLogin connects to a server through a login plugin that first runs a line of shell.
func behindLogin(t *testing.T, line string, patience time.Duration, handler http.HandlerFunc) *Cluster {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	script := line + `; echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "t"}}'`
	file := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `current-context: c
contexts: [{name: c, context: {cluster: c, user: c}}]
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: c, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [-c, %q], interactiveMode: IfAvailable}}}]
`, server.URL, script), 0o600))
	cluster, err := connect(Access{Kubeconfig: file}, patience)
	require.NoError(t, err)
	return cluster
}

func TestALoginDoesNotCountAgainstTheServer(t *testing.T) {
	t.Parallel()
	cluster := behindLogin(t, "sleep 1.1", time.Second, func(w http.ResponseWriter, r *http.Request) {
		assert.NoError(t, json.NewEncoder(w).Encode(r.Header.Get("Authorization")))
	})
	sent, err := Get[string](t.Context(), cluster, "/", nil)
	require.NoError(t, err)
	assert.Equal(t, "Bearer t", sent)
}

func TestALoginDoesNotOutlastItsContext(t *testing.T) {
	t.Parallel()
	// The plugin runs for as long as this test's folder is there.
	cluster := behindLogin(t, fmt.Sprintf("while [ -d '%s' ]; do sleep 0.1; done", t.TempDir()), time.Hour, http.NotFound)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Get[string](ctx, cluster, "/", nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestASilentServerIsGivenUp(t *testing.T) {
	t.Parallel()
	cluster := behindLogin(t, "true", 100*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stalled" {
			assert.NoError(t, http.NewResponseController(w).Flush())
		}
		<-r.Context().Done()
	})
	for _, at := range []string{"/silent", "/stalled"} {
		_, err := Get[string](t.Context(), cluster, at, nil)
		assert.ErrorContains(t, cluster.Explain(err, "nodes"), "cannot reach the cluster at "+cluster.Server+": no answer within 100ms")
	}
}

func TestAFailedLoginIsNoOutage(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"exit 1", "echo hunter2; exit", `echo '{"status": {"token": "hunter2"}}'; exit 1`} {
		cluster := behindLogin(t, line, time.Hour, http.NotFound)
		_, err := Get[string](t.Context(), cluster, "/", nil)
		err = cluster.Explain(err, "nodes")
		require.ErrorContains(t, err, "fix: log in again", line)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.True(t, IsRefusal(err), line)
	}
}
