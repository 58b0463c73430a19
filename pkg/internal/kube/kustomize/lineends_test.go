package kustomize

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestNoLineEndHidesAURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	settings := "# first\n---\napiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: a}\n---\n" +
		"apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: b}\npath: " + server.URL + "/a.yaml\n"
	for _, end := range []string{"\r\n", "\r", "\u0085", "\u2028"} {
		files := filetree.Tree{}
		files.Add("kustomization.yaml", []byte("transformers: [settings]"))
		files.Add("settings", []byte(strings.ReplaceAll(settings, "\n", end)))
		_, err := Build(t.Context(), files.FS(), ".", Options{})
		assert.ErrorAs(t, err, new(*RemoteError), "%q", end)
	}
}
