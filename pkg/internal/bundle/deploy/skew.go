package deploy

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// Skews describes each upstream chart of the existing bundle whose version and
// values both change. Argo CD reads new values at once, but gets the version
// only when the Application is updated.
//
// versionOf returns the upstream version that the existing bundle has for a folder, or "".
func Skews(b Bundle, versionOf func(dir, name string) string) []string {
	dirs := map[string]string{}
	entries, _ := fs.ReadDir(b.Existing, ".") // a new folder has none
	for _, entry := range entries {
		if _, name, found := strings.Cut(entry.Name(), "-"); found && filetree.Exists(b.Existing, path.Join(entry.Name(), localformat.ValuesFile)) {
			dirs[name] = entry.Name()
		}
	}
	var skews []string
	for _, folder := range b.Folders {
		dir, existed := dirs[folder.Name]
		if !existed {
			continue
		}
		before, _ := fs.ReadFile(b.Existing, path.Join(dir, localformat.ValuesFile)) // it was there a moment ago
		if sameValues(before, folder.Files[localformat.ValuesFile].Data) {
			continue
		}
		from, to := strings.TrimPrefix(versionOf(dir, folder.Name), "v"), strings.TrimPrefix(chartVersion(folder), "v")
		if from != "" && to != "" && from != to {
			skews = append(skews, fmt.Sprintf("%s: the chart goes from %s to %s and its values change too. Argo CD may first render the old chart "+
				"with the new values, and prune what that leaves out", folder.Name, from, to))
		}
	}
	return skews
}

func sameValues(a, b []byte) bool {
	var first, second map[string]any
	return bytes.Equal(a, b) || (yaml.Unmarshal(a, &first) == nil && yaml.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second))
}

func chartVersion(folder localformat.Folder) string {
	if folder.Upstream != nil {
		return folder.Upstream.Version
	}
	if metadata, err := helmchart.Metadata(folder.Files); err == nil {
		return metadata.Version
	}
	return ""
}
