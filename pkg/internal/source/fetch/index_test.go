package fetch

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
    name: web
    urls:
    - a.tgz
    - b.tgz
    version: "1.10"
  # a comment
  - version: 2.0.0
    name: web
    urls: [c.tgz]
  none: []
generated: "2026-01-01T00:00:00Z"
`,
		"indented": "apiVersion: v1\r\nentries:\r\n    \"web\":\r\n        - version: '1.10'\r\n          name: web\r\n          digest: abc\r\n          urls:\r\n            - a.tgz\r\n            - b.tgz\r\n" +
			"        -   urls: [c.tgz]\r\n            name: web\r\n            version: 2.0.0\r\n",
		"JSON": `{"apiVersion": "v1", "more": 1, "entries": {"other": [{"version": "9"}], "web": [null,
			{"name": "web", "version": "1.10", "digest": "abc", "urls": ["a.tgz", "b.tgz"], "more": 1}, {"name": "web", "version": "2.0.0", "urls": ["c.tgz"]}]}}`,
		"flow": "apiVersion: v1\nentries:\n  web:\n  - {name: web, version: '1.10', digest: abc, urls: [a.tgz, b.tgz]}\n  - {name: web, version: 2.0.0, urls: [c.tgz]}\n",
		"anchors": "apiVersion: v1\nentries:\n  other:\n  - urls: &u [c.tgz]\n  web:\n  - version: '1.10'\n    name: web\n    digest: abc\n    urls: [a.tgz, b.tgz]\n" +
			"  - version: 2.0.0\n    name: web\n    urls: *u\n",
	}
}

func wholeEntries(t *testing.T, found listing) (entries []indexEntry) {
	t.Helper()
	for _, entry := range found.entries {
		whole, err := entry.whole()
		require.NoError(t, err)
		require.Equal(t, whole.Version, entry.Version)
		entries = append(entries, whole)
	}
	return entries
}

func TestIndexLayouts(t *testing.T) {
	want := []indexEntry{{Version: "1.10", Digest: "abc", URLs: []string{"a.tgz", "b.tgz"}}, {Version: "2.0.0", URLs: []string{"c.tgz"}}}
	for name, text := range indexLayouts() {
		found, err := readListing(strings.NewReader(text), "web")
		require.NoError(t, err, name)
		require.Equal(t, want, wholeEntries(t, found), name)
	}
	for _, name := range []string{"Helm", "indented"} {
		_, err := scanYAML(strings.NewReader(indexLayouts()[name]), "web")
		require.NoError(t, err, "%s needs no full decode", name)
	}
	_, err := scanJSON(strings.NewReader(indexLayouts()["JSON"]), "web")
	require.NoError(t, err)
}

func TestIndexesThatHelmRefuses(t *testing.T) {
	sound := indexLayouts()["JSON"]
	for _, text := range []string{
		"", "<html>Log in</html>", sound + "}", strings.Replace(sound, `"apiVersion": "v1",`, "", 1), strings.Replace(sound, `"9"`, "9", 1),
		strings.TrimPrefix(indexLayouts()["Helm"], "apiVersion: v1"), indexLayouts()["Helm"] + "more: 1", indexLayouts()["flow"] + "more: 1",
		strings.Replace(indexLayouts()["Helm"], "none:", "other:", 1),
	} {
		_, err := readListing(strings.NewReader(text), "web")
		assert.Error(t, err, text)
	}
}

// Each change is to an entry that follows a sound one, whose verdict it must not inherit.
func TestEntriesThatHelmRefusesOrSkips(t *testing.T) {
	const entry = `  - appVersion: latest
    annotations:
      notes: |
        some text
    created: "2026-01-01T00:00:00Z"
    dependencies:
    - alias: second
      name: store
    description: sound text
    keywords:
    - server
    maintainers:
    - name: someone
    name: website
    type: application
    version: 1.0.0
`
	for change, want := range map[[2]string]string{
		{"sound text", "other text\n      on two lines"}: "kept",
		{"    type:", "    url: old\n    type:"}:         "kept",
		{"alias: second", "name: store\n    - alias:"}:   "kept",
		{"1.0.0", "v1.0"}:                                  "kept",
		{"description", "summary"}:                         "refused",
		{"description", "appVersion"}:                      "refused",
		{"- name: someone", "- name: someone\n      a: b"}: "refused",
		{"latest", "1.5"}:                                  "refused",
		{"latest", "false"}:                                "refused",
		{"1.0.0", "1.0"}:                                   "refused",
		{"sound text", "unsound: text"}:                    "refused",
		{"2026-01-01T00:00:00Z", "yesterday"}:              "refused",
		{"|\n        some text", "\n        some: text"}:   "refused",
		{"1.0.0", "nightly"}:                               "skipped",
		{"name: website", "name: web/site"}:                "skipped",
		{"    name: website\n", ""}:                        "skipped",
		{"application", "applications"}:                    "skipped",
		{"second", "sec.ond"}:                              "skipped",
		{"- name: someone", "- null"}:                      "skipped",
	} {
		text := "apiVersion: v1\nentries:\n  other:\n" + entry + "  web:\n" + strings.Replace(entry, change[0], change[1], 1)
		found, err := readListing(strings.NewReader(text), "web")
		assert.Equal(t, want, map[[3]bool]string{{true}: "refused", {1: true}: "skipped", {2: true}: "kept"}[[3]bool{err != nil, len(found.skipped) == 1, len(found.entries) == 1}], change)
		_, err = readListing(strings.NewReader(text), "other")
		assert.Equal(t, want == "refused", err != nil, "for another chart: %s", change)
	}
}

// Whatever entries an index is written from, in either of the usual indents, a scan finds what a decode does.
func FuzzScanYAML(f *testing.F) {
	f.Add("1.0.0", "a\n- version: 2\nurls:\n", "web.tgz", 2)
	f.Add("", "# not a comment\n\n", "- x: y", 4)
	f.Fuzz(func(t *testing.T, version, description, url string, indent int) {
		_, _ = readListing(strings.NewReader(description), "web")

		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2 + indent&2)
		entry := func(version, description, url string) map[string]any {
			return map[string]any{"name": "web", "description": description, "urls": []string{url}, "version": version}
		}
		entries := []map[string]any{entry("2.0.0", "some text", "web.tgz"), entry(version, description, url)}
		if encoder.Encode(map[string]any{"apiVersion": "v1", "entries": map[string]any{"a": entries, "web": entries}}) != nil || strings.ContainsAny(version+url, "\n\u0085\u2028\u2029") {
			return
		}
		if whole, err := decodeIndex(text.Bytes(), "web"); err == nil {
			found, err := readListing(bytes.NewReader(text.Bytes()), "web")
			require.NoError(t, err)
			require.Equal(t, whole.entries, wholeEntries(t, found))
		}
	})
}
