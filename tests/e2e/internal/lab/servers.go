//go:build e2e

package lab

import (
	"net/http"
	"net/http/cgi" //nolint:gosec // Httpoxy was mended in Go 1.6.3
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// Server serves one source until it is closed or the test ends.
type Server struct {
	// URL is the source as a recipe names it.
	URL   string
	Close func()
}

// Serve serves a handler over HTTP.
func Serve(t *testing.T, handler http.Handler) Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Server{URL: server.URL, Close: server.Close}
}

// ServeHelm serves charts from a Helm repository.
func ServeHelm(t *testing.T, charts ...fixture.Chart) Server {
	t.Helper()
	repository := &fixture.Repository{}
	repository.Add(charts...)
	return Serve(t, repository)
}

// ServeOCI serves charts from a registry, over TLS. Helm itself publishes them.
func ServeOCI(t *testing.T, charts ...fixture.Chart) Server {
	t.Helper()
	server := ServeRegistry(t)
	url, shell := "oci://"+server.Host+"/charts", NewShell(t)
	for _, chart := range charts {
		fixture.Files{chart.FileName(): string(chart.Archive)}.Write(t, shell.Dir)
		shell.Run(t, "helm", "push", chart.FileName(), url)
	}
	return Server{URL: url, Close: server.Close}
}

// GitRepository is a work tree whose commits are served.
type GitRepository struct {
	Server
	Dir string
}

// ServeGit serves a new repository, in which main holds files.
func ServeGit(t *testing.T, files fixture.Files) GitRepository {
	t.Helper()
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	root := t.TempDir()
	repository := GitRepository{Dir: filepath.Join(root, "repository.git")}
	repository.Commit(t, files)
	repository.Server = Serve(t, &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	repository.URL += "/repository.git"
	return repository
}

// Commit adds files and commits the whole work tree.
func (r GitRepository) Commit(t *testing.T, files fixture.Files) {
	t.Helper()
	fixture.Commit(t, r.Dir, files)
}

// Head returns the last commit.
func (r GitRepository) Head(t *testing.T) string {
	t.Helper()
	return fixture.Git(t, r.Dir, "rev-parse", "HEAD")
}
