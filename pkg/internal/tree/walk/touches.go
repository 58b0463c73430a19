package walk

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// touches returns Changes.Touches.
func touches(past, present side) func(*model.Unit) bool {
	before, after := past.found.byName(), present.found.byName()
	return func(unit *model.Unit) bool {
		old, current := before[unit.Name], after[unit.Name]
		return old == nil || current == nil || past.unknown(old) != present.unknown(current)
	}
}

// unknown identifies all that is known to go into the part of a unit that failed or was not checked.
func (s side) unknown(n *node) string {
	text, names := fmt.Appendln(nil, n.Remarks()), slices.Clone(n.Claimed)
	openSets := slices.Concat(n.UncheckedSets, n.FailedSets)
	// An open set's Application that only one side has is not compared.
	for _, other := range s.found.nodes {
		if other.Set != nil && slices.Contains(openSets, other.Set.Name) {
			text = fmt.Appendln(text, other.Name)
		}
	}
	switch {
	case n.isStandIn || n.IsLoose:
		text, names = append(text, n.digest()...), append(append(names, n.Read...), n.File)
	case n.LacksOnlySets():
		for _, object := range n.Objects {
			if object.IsArgo("ApplicationSet") && slices.Contains(openSets, object.Name) {
				text = append(text, object.Digest...)
			}
		}
	default:
		text, names = append(text, n.digest()...), append(names, n.Read...)
	}
	return filetree.Sum(fmt.Append(text, reach(s.tree.Checkout.FS, names)))
}

// reach returns the digests of the files at and below names, and of all that their links, kustomizations and charts lead to.
func reach(files fs.FS, names []string) map[string]string {
	sums := map[string]string{}
	for i := 0; i < len(names); i++ {
		_ = fs.WalkDir(files, names[i], func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && sums[name] == "" {
				data, _ := fs.ReadFile(files, name) // what cannot be read differs from what can
				sums[name] = filetree.Sum(data)
				for _, reference := range referencesOf(files, name, data) {
					names = append(names, path.Join(path.Dir(name), reference))
				}
			}
			return nil
		})
	}
	return sums
}

// isPluginsInput finds the files of the tools that plugins most often run.
var isPluginsInput = regexp.MustCompile(`(^|/)helmfile[^/]*(/[^/]+)?$|\.(gotmpl|jsonnet|libsonnet|cue|sh)$`)

// referencesOf returns the paths that a file may have a tool read, from the file's folder.
func referencesOf(files fs.FS, name string, data []byte) []string {
	if base := path.Base(name); kustomize.IsKustomization(base) || base == helmchart.MetadataFile {
		// Only a build would show which of the files beside it are read.
		return append(kustomize.UpwardPaths(data), ".")
	} else if target, err := fs.ReadLink(files, name); err == nil {
		return []string{target}
	} else if upward := kustomize.UpwardPaths(data); len(upward) > 0 && (kustomize.HoldsPlugin(data) || isPluginsInput.MatchString(name)) {
		return upward
	}
	return nil
}
