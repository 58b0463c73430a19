package localformat_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// object takes about the given share of Helm's Secret, in percent.
func object(apiVersion, kind, name string, share int) string {
	var seed [32]byte
	copy(seed[:], name)
	noise := make([]byte, share*3470)
	_, _ = rand.NewChaCha8(seed).Read(noise)
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\nnoise: x%s\n", apiVersion, kind, name, base64.StdEncoding.EncodeToString(noise))
}

func several(apiVersion, kind string, count, share int) (text string) {
	for i := range count {
		text += object(apiVersion, kind, fmt.Sprint(strings.ToLower(kind[:9]), i), share)
	}
	return text
}

func crds(count, share int) string {
	return several("apiextensions.k8s.io/v1", "CustomResourceDefinition", count, share)
}

func foldersOf(t *testing.T, storage helmchart.Storage, text string) ([]localformat.Folder, error) {
	t.Helper()
	objects, err := manifest.Parse("all.yaml", []byte(text))
	require.NoError(t, err)
	folders, _, err := localformat.Folders(localformat.Component{Name: "app", Namespace: "shop", Objects: objects, Storage: storage})
	return folders, err
}

// placesOf returns the folder of each template, and the folders' names without their letters.
func placesOf(t *testing.T, text string) (places map[string]string, order []string) {
	t.Helper()
	folders, err := foldersOf(t, helmchart.AsRendered, text)
	require.NoError(t, err)
	places = map[string]string{}
	for _, folder := range folders {
		order = append(order, regexp.MustCompile(`-[a-h]+$`).ReplaceAllString(folder.Name, ""))
		for name := range folder.Files {
			if path.Dir(name) == "templates" {
				require.NotContains(t, places, path.Base(name))
				places[path.Base(name)] = folder.Name
			}
		}
	}
	require.Len(t, places, strings.Count(text, "---\n"))
	return places, slices.Compact(order)
}

func TestOnlyWhatHelmCannotKeepIsSplit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		storage helmchart.Storage
		text    string
	}{
		{helmchart.AsRendered, crds(4, 24)},
		{helmchart.NotStored, crds(4, 30)},
		{helmchart.Kustomized, strings.ReplaceAll(crds(4, 30), "noise:", "# noise:")},
	} {
		folders, err := foldersOf(t, c.storage, c.text)
		require.NoError(t, err)
		assert.Len(t, folders, 1, c.storage)
	}
}

func TestWhatIsNeededGoesAhead(t *testing.T) {
	t.Parallel()
	hook := strings.Replace(object("v1", "ConfigMap", "hook", 0), "hook}", "hook, annotations: {helm.sh/hook: pre-delete}}", 1)
	rest := object("v1", "Namespace", "other", 0) + object("apps/v1", "Deployment", "web", 0) + object("v1", "Secret", "small", 0) + object("example.com/v1", "A", "a", 0) + hook
	for text, want := range map[string]string{
		crds(4, 30):        "app-crds",
		rest + crds(4, 30): "app-crds app",
		rest + crds(1, 0) + several("v1", "ConfigMap", 4, 30): "app-crds app-namespaces app-config app",
		rest + several("example.com/v1", "Dashboard", 4, 30):  "app-namespaces app-config app-resources app",
	} {
		places, order := placesOf(t, text)
		if assert.Equal(t, want, strings.Join(order, " ")); strings.HasPrefix(text, rest) {
			assert.Equal(t, [2]string{"app", "app"}, [2]string{places["deployment-web.yaml"], places["configmap-hook.yaml"]})
		}
	}
}

func TestEditsMoveNoOtherObject(t *testing.T) {
	t.Parallel()
	before, _ := placesOf(t, crds(12, 10))
	for _, edited := range []string{crds(20, 10), crds(11, 10), crds(12, 15), object("v1", "ConfigMap", "new", 50) + crds(12, 10)} {
		after, _ := placesOf(t, edited)
		for name, folder := range before {
			if current, stays := after[name]; stays {
				assert.Equal(t, folder, current, name)
			}
		}
	}
	// Nine of these cannot share eight folders.
	crowded, _ := placesOf(t, crds(9, 60))
	assert.Len(t, slices.Compact(slices.Sorted(maps.Values(crowded))), 9)
}

func TestWhatCannotBeSplitIsRefused(t *testing.T) {
	t.Parallel()
	_, err := foldersOf(t, helmchart.AsRendered, object("v1", "ConfigMap", "small", 0)+object("v1", "ConfigMap", "large", 110))
	require.ErrorContains(t, err, "all.yaml:7: ConfigMap large alone does not fit")
	_, err = foldersOf(t, helmchart.AsRendered, several("apps/v1", "Deployment", 2, 60))
	require.ErrorContains(t, err, "app: even without CRDs")
}

func TestEachPartLeadsBackToItsFolder(t *testing.T) {
	t.Parallel()
	folders, err := foldersOf(t, helmchart.AsRendered, object("v1", "Namespace", "other", 0)+crds(9, 60)+several("v1", "ConfigMap", 4, 30)+several("example.com/v1", "Dashboard", 4, 30))
	require.NoError(t, err)
	require.Greater(t, len(folders), 12)
	for _, folder := range folders {
		assert.Equal(t, "app", localformat.Unsplit(folder.Name))
	}
	assert.Equal(t, "app-post", localformat.Unsplit("app-post"))
}
