//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func vendors(t *testing.T, source string, flags ...string) lab.Result {
	t.Helper()
	shell := lab.NewShell(t)
	fixture.Files{"recipe.yaml": fmt.Sprintf("componentRefs: [{name: web, namespace: web, source: %q, chart: web, version: 1.0.0}]", source)}.Write(t, shell.Dir)
	return shell.Try(t, "aicr", append([]string{"bundle", "--recipe=recipe.yaml", "--output=out", "--vendor-charts"}, flags...)...)
}

func TestIndexesAreReadAsHelmReadsThem(t *testing.T) {
	t.Parallel()
	chart := fixture.NewChart(t, "web", "1.0.0", nil)
	const entry = "  - name: web\n    urls:\n    - web.tgz\n    version: 1.0.0\n"
	const sound = "apiVersion: v1\nentries:\n  web:\n" + entry
	const json = `{"apiVersion": "v1", "more": 1, "entries": {"web": [{"name": "web", "version": "1.0.0", "urls": ["web.tgz"], "more": 1}]}}`
	for index, works := range map[string]bool{
		sound: true, json: true,
		sound + "  - null\n  - version: nightly\n":                       true,
		sound + "    dependencies:\n    - name: db\n    - name: db\n":    true,
		sound + "    engine: gotpl\n    created: 2026-01-01T00:00:00Z\n": true,
		sound + "    digest: f" + chart.Digest()[:63] + "\n":             true,
		sound + "serverInfo:\n  contextPath: /charts\n":                  true,
		sound + "more: 1\n":                                                       false,
		sound + "generated: now\n":                                                false,
		sound + "  other:\n" + entry + "    more: 1\n":                            false,
		sound + "  web:\n" + entry:                                                false,
		sound + "    name: web\n":                                                 false,
		sound + "    appVersion: 1.5\n":                                           false,
		sound + "    type: plugin\n":                                              false,
		sound + "    maintainers:\n    - null\n":                                  false,
		strings.Replace(sound, "name: web", "home: web", 1):                       false,
		strings.TrimPrefix(sound, "apiVersion: v1"):                               false,
		strings.Replace(json, `"apiVersion": "v1",`, "", 1):                       false,
		strings.Replace(json, `"more": 1}`, `"keywords": "one, and another"}`, 1): false,
	} {
		server := lab.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/index.yaml" {
				fmt.Fprint(w, index)
			} else if r.Header.Get("Accept") == "application/gzip,application/octet-stream" {
				_, _ = w.Write(chart.Archive)
			}
		}))
		for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
			got := lab.NewShell(t).Try(t, helm.Path(), "show", "chart", "web", "--version=1.0.0", "--repo="+server.URL)
			assert.Equal(t, works, got.ExitCode == 0, "%s\n%s\n%v", helm, index, got)
		}
		got := vendors(t, server.URL, "--update-pins")
		assert.Equal(t, works, got.ExitCode == 0, "%s\n%v", index, got)
	}
}

func TestOnlyHelm4PullsThroughAnOCIIndex(t *testing.T) {
	t.Parallel()
	registry := fixture.NewRegistry()
	registry.Push(t, "charts", fixture.NewChart(t, "web", "1.0.0", nil))
	registry.Index(t, "charts/web", "1.0.0", "1.0.0")
	source := strings.Replace(lab.Serve(t, registry).URL, "http", "oci", 1) + "/charts"
	for helm, works := range map[lab.Helm]bool{lab.Helm3: false, lab.Helm4: true} {
		got := lab.NewShell(t).Try(t, helm.Path(), "pull", source+"/web", "--version=1.0.0", "--plain-http")
		assert.Equal(t, works, got.ExitCode == 0, "%s: %v", helm, got)
	}
	assert.Zero(t, vendors(t, source, "--plain-http").ExitCode)
}
