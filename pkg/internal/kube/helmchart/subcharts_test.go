package helmchart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

type texts = map[string]string

func archiveOf(t *testing.T, files texts) string {
	t.Helper()
	folder := fstest.MapFS{}
	for name, text := range files {
		folder["chart/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	require.NoError(t, entries.AddFS(folder))
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	return archive.String()
}

func TestSubchartsAreTheVersionsAskedFor(t *testing.T) {
	db := func(version string) string { return "{name: db, version: " + version + "}" }
	wants := func(list string) string { return "{name: top, version: 1.0.0, dependencies: [" + list + "]}" }
	const aliased = "{name: db, version: 1.x, alias: old}, {name: db, version: 2.x, alias: new}"
	for name, c := range map[string]struct {
		files texts
		want  string
	}{
		"in range":           {texts{"Chart.yaml": wants(db("^1.2")), "charts/db/Chart.yaml": db("1.4.0")}, ""},
		"with a v":           {texts{"Chart.yaml": wants(db("v1.4.0")), "Chart.lock": wants(db("v1.4.0")), "charts/db/Chart.yaml": db("1.4.0")}, ""},
		"a range is locked":  {texts{"Chart.yaml": wants(db("1.x")), "Chart.lock": wants(db("1.x")), "charts/db/Chart.yaml": db("1.4.0")}, ""},
		"absent or unlisted": {texts{"Chart.yaml": wants("{name: cache, version: 1.0.0}"), "charts/db/Chart.yaml": db("1.4.0")}, ""},
		"both aliases":       {texts{"Chart.yaml": wants(aliased), "charts/a/Chart.yaml": db("1.4.0"), "charts/b/Chart.yaml": db("2.0.0")}, ""},
		"a stale folder": {
			texts{"Chart.yaml": wants(db("^2")), "charts/db/Chart.yaml": db("1.4.0")},
			"charts/db is db 1.4.0, but Chart.yaml asks for ^2",
		},
		"not the locked archive": {
			texts{"Chart.yaml": wants(db("1.x")), "Chart.lock": wants(db("1.5.0")), "charts/db.tgz": archiveOf(t, texts{"Chart.yaml": db("1.4.0")})},
			"charts/db.tgz is db 1.4.0, but Chart.lock asks for 1.5.0",
		},
		"not the locked build": {
			texts{"Chart.yaml": wants(db("1.x")), "Chart.lock": wants(db("1.4.0+7")), "charts/db/Chart.yaml": db("1.4.0+6")},
			"charts/db is db 1.4.0+6, but Chart.lock asks for 1.4.0+7",
		},
		"the old one beside the new": {
			texts{"Chart.yaml": wants(db("2.0.0")), "charts/a/Chart.yaml": db("1.4.0"), "charts/b/Chart.yaml": db("2.0.0")},
			"charts/a is db 1.4.0, but Chart.yaml asks for 2.0.0",
		},
		"one alias of two": {
			texts{"Chart.yaml": wants(aliased), "charts/db/Chart.yaml": db("1.4.0")},
			"charts/db is db 1.4.0, but Chart.yaml asks for 2.x",
		},
		"nested, in the old format": {
			texts{"Chart.yaml": wants(""), "charts/mid.tgz": archiveOf(t, texts{"Chart.yaml": "name: mid", "requirements.yaml": wants(db("2.0.0")), "charts/db/Chart.yaml": db("1.4.0")})},
			"charts/mid.tgz/charts/db is db 1.4.0, but charts/mid.tgz/requirements.yaml asks for 2.0.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := filetree.Tree{}
			for name, text := range c.files {
				files.Add(name, []byte(text))
			}
			err := CheckSubcharts(files)
			if c.want == "" {
				require.NoError(t, err)
				return
			}
			require.True(t, problem.Is(err))
			message, _ := problem.Split(err)
			require.Equal(t, c.want, message)
		})
	}
}
