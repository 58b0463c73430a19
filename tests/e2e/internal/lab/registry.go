//go:build e2e

package lab

import (
	"crypto/tls"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// Registry is an empty registry, over TLS.
type Registry struct {
	Host  string
	Close func()

	storage fixture.Registry
}

// ServeRegistry serves a new one until it is closed or the test ends.
func ServeRegistry(t *testing.T) Registry {
	t.Helper()
	certificate, err := tls.LoadX509KeyPair(certificateFile(), keyFile())
	require.NoError(t, err)
	storage := fixture.NewRegistry()
	server := httptest.NewUnstartedServer(storage)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Helm hangs up on spare connections in mid-handshake.
	server.StartTLS()
	t.Cleanup(server.Close)
	// Argo CD does not take an address that starts with a digit for a registry.
	return Registry{Host: strings.Replace(server.URL, "https://"+loopback, "localhost", 1), Close: server.Close, storage: storage}
}

// AddImage publishes a small image as path:tag, and returns its digest.
func (r Registry) AddImage(t *testing.T, name string) string {
	t.Helper()
	server := httptest.NewServer(r.storage)
	defer server.Close()
	digest, err := fixture.Image{Layers: [][]byte{[]byte(name)}}.Push(t.Context(), strings.TrimPrefix(server.URL, "http://")+"/"+name)
	require.NoError(t, err)
	return digest
}
