package fetch

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func indexLayouts() map[string]string {
	return map[string]string{
		"Helm": `apiVersion: v1
entries:
  other:
  - version: 9.0.0
  web:
  - annotations:
      changes: |
        - version: 0.0.1
        urls:
    dependencies:
    - name: db
      version: 7.0.0
    digest: abc
    urls:
    - a.tgz
    - b.tgz
    version: "1.10"
  # a comment
  - version: 2.0.0
    urls: [c.tgz]
  none: []
generated: now
`,
		"indented": "entries:\r\n    \"web\":\r\n        - version: 1.10\r\n          digest: abc\r\n          urls:\r\n            - a.tgz\r\n            - b.tgz\r\n        -   urls: [c.tgz]\r\n            version: 2.0.0\r\n",
		"JSON":     `{"apiVersion": "v1", "entries": {"other": [{"version": "9"}], "web": [{"version": "1.10", "digest": "abc", "urls": ["a.tgz", "b.tgz"]}, {"version": "2.0.0", "urls": ["c.tgz"]}]}}`,
		"flow":     "entries:\n  web:\n  - {version: 1.10, digest: abc, urls: [a.tgz, b.tgz]}\n  - {version: 2.0.0, urls: [c.tgz]}\n",
		"anchors":  "entries:\n  other:\n  - urls: &u [c.tgz]\n  web:\n  - version: 1.10\n    digest: abc\n    urls: [a.tgz, b.tgz]\n  - version: 2.0.0\n    urls: *u\n",
	}
}

func TestIndexLayouts(t *testing.T) {
	want := []indexEntry{{Version: "1.10", Digest: "abc", URLs: []string{"a.tgz", "b.tgz"}}, {Version: "2.0.0", URLs: []string{"c.tgz"}}}
	for name, text := range indexLayouts() {
		found, err := readListing(strings.NewReader(text), "web")
		require.NoError(t, err, name)
		require.Equal(t, want, found.entries, name)
	}
	for _, name := range []string{"Helm", "indented"} {
		_, err := scanYAML(strings.NewReader(indexLayouts()[name]), "web")
		require.NoError(t, err, "%s needs no full decode", name)
	}
	_, err := readListing(strings.NewReader("<html>Log in</html>"), "web")
	require.Error(t, err)
}

// Whatever entries an index is written from, in either of the usual indents, the scanner finds them.
func FuzzScanYAML(f *testing.F) {
	f.Add("1.0.0", "a\n- version: 2\nurls:\n", "web.tgz", 2)
	f.Add("", "# not a comment\n\n", "- x: y", 4)
	f.Fuzz(func(t *testing.T, version, description, url string, indent int) {
		_, _ = readListing(strings.NewReader(description), "web")

		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2 + indent&2)
		entries := []map[string]any{{"description": description, "urls": []string{url}, "version": version}, {"version": "2"}}
		var whole struct{ Entries map[string][]indexEntry }
		if encoder.Encode(map[string]any{"entries": map[string]any{"a": entries, "web": entries}}) != nil || yaml.Unmarshal(text.Bytes(), &whole) != nil ||
			strings.ContainsAny(version+url, "\n\u0085\u2028\u2029") {
			return
		}
		found, err := readListing(bytes.NewReader(text.Bytes()), "web")
		require.NoError(t, err)
		require.Equal(t, whole.Entries["web"], found.entries)
	})
}

func TestSilentServerIsGivenUp(t *testing.T) {
	t.Setenv("AICR_CACHE_DIR", t.TempDir())
	t.Setenv("HELM_REPOSITORY_CONFIG", os.DevNull)
	for name, before := range map[string]string{"no answer": "", "stalled body": "entries:"} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); before != "" {
				fmt.Fprint(w, before)
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}))
		client := New(Options{})
		client.firstPause, client.patience = time.Millisecond, 100*time.Millisecond
		_, err := client.Chart(t.Context(), Reference{Source: server.URL, Chart: "web", Version: "1.0.0"}, nil)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded, name)
		client.Close()
		server.Close()
		require.LessOrEqual(t, int(requests.Load()), attempts, name)
	}
}

func TestProgressOnATerminalKeepsALastLine(t *testing.T) {
	var out strings.Builder
	shown := &progress{out: &out, width: 20}
	finishFirst, finishSecond := shown.start("first 1.0.0"), shown.start("second 2.0.0")
	finishFirst(1500, true)
	finishSecond(0, false)
	require.Equal(t, []string{"", "fetching first 1.0.", "fetching first 1.0.", "fetched first 1.0.0 (2 kB)\nfetching second 2.0", ""}, strings.Split(out.String(), "\r\x1b[K"))
}
