package tests

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestImagesAreAskedForOnce(t *testing.T) {
	t.Parallel()
	registry := newWatchedRegistry(t)
	digest := registry.push(t, "team/web:1")
	var mutex sync.Mutex
	var asked []string
	registry.guard(func(w http.ResponseWriter, r *http.Request) bool {
		mutex.Lock()
		defer mutex.Unlock()
		asked = append(asked, r.Method+" "+strings.TrimPrefix(r.URL.Path, "/v2/team/"))
		if strings.Contains(r.URL.Path, "private") {
			w.WriteHeader(http.StatusForbidden)
		}
		return strings.Contains(r.URL.Path, "private")
	})
	takeAsked := func() (taken []string) {
		mutex.Lock()
		defer mutex.Unlock()
		taken, asked = asked, nil
		return taken
	}
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, rawManifestFiles: [pods.yaml]}]"})
	w.runGit("init -q")
	deploy := func(images ...string) {
		var pods strings.Builder
		for i, image := range images {
			fmt.Fprintf(&pods, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: c, image: images.example.com/team/%s}]}}\n", i, image)
		}
		w.write(fixture.Files{"pods.yaml": pods.String()})
		w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "helm", "-o", "out", "--image-mirror", "images.example.com="+registry.host)
		takeAsked()
	}

	deploy("web:1", "web:1", "web@"+digest, "web:2", "local:1, imagePullPolicy: Never")
	w.exits(0, "verify", "out")
	assert.Empty(t, takeAsked())
	assert.Equal(t, 1, strings.Count(w.exits(1, "verify", "out", "--check-images", "--plain-http").stdout, "[missing-image]"))
	assert.ElementsMatch(t, []string{"HEAD web/manifests/1", "HEAD web/manifests/2", "HEAD web/manifests/" + digest}, takeAsked())
	assert.Contains(t, w.exits(3, "verify", "out", "--check-images", "--offline").stdout, "warning[not-checked] whether the image")

	w.runGit("add .", "commit -qm base")
	deploy("web:1", "web:1", "web@"+digest, "web:2", "local:1, imagePullPolicy: Never", "private:1")
	assert.Contains(t, w.exits(3, "check", "out", "--base", "HEAD", "--check-images", "--plain-http").stdout, "403")
	assert.Equal(t, []string{"HEAD private/manifests/1"}, takeAsked())
}
