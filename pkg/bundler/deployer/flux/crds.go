package flux

import (
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const crdsFile = "crds.yaml"

// addCRDs is for manifests with both a CRD and a resource of it, which Helm cannot install in one
// step. The kustomization applies the CRDs, and the release then adopts them. It returns the files to list.
func (w *writer) addCRDs(folder localformat.Folder) []string {
	if !folder.UsesOwnCRDs {
		return nil
	}
	crds, err := manifest.WrappedCRDs(folder.Files)
	w.problems.Collect(err)
	documents := make([]*yaml.Node, len(crds))
	for i, crd := range crds {
		documents[i] = yamldoc.WritableTree(crd.Place.Node)
		annotations := entry(entry(documents[i], "metadata"), "annotations")
		*entry(annotations, noSubstitution) = *yamldoc.String("disabled")
		*entry(annotations, noPruning) = *yamldoc.String("disabled")
	}
	name := path.Join(folder.Dir, crdsFile)
	write(w, name, folder.Marker, documents...)
	return []string{name}
}

// entry returns the value of a key, which it adds if need be. A null becomes a map.
func entry(parent *yaml.Node, key string) *yaml.Node {
	if parent.Kind != yaml.MappingNode {
		*parent = yaml.Node{Kind: yaml.MappingNode}
	}
	value := yamldoc.Lookup(parent, key)
	if value == nil {
		value = &yaml.Node{Kind: yaml.MappingNode}
		parent.Content = append(parent.Content, yamldoc.String(key), value)
	}
	return value
}
