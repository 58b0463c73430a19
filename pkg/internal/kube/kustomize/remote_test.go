package kustomize

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestNoSpellingOfAURLIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	url := server.URL + "/a.yaml"
	fill := strings.NewReplacer("URL", url, "BASE64", base64.StdEncoding.EncodeToString([]byte(url))).Replace
	const settings = `{apiVersion: "\x62uiltin", kind: PatchTransformer, metadata: {name: a}, Path: "URL"}`
	for _, kustomization := range []string{
		"resources: ['URL']", "Resources: ['URL']", "re\u017fources: ['URL']", "resources: [!!binary BASE64]", "!!binary cmVzb3VyY2Vz: ['URL']",
		"patches: [{path: 'URL'}]", "configMapGenerator: [{name: a, files: ['key=URL']}]",
		"transformers: [settings.yaml]", "transformers: [settings]", "transformers: [list.yaml]", "transformers: ['" + settings + "']",
	} {
		files := filetree.Tree{}
		for name, text := range map[string]string{
			"kustomization.yaml": kustomization, "settings.yaml": settings, "settings": settings, "list.yaml": "{apiVersion: v1, kind: List, items: [" + settings + "]}",
		} {
			files.Add(name, []byte(fill(text)))
		}
		_, err := Build(t.Context(), files.FS(), ".", Options{})
		assert.ErrorAs(t, err, new(*RemoteError), kustomization)
	}
}
