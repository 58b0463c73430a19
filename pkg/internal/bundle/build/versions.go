package build

import (
	"path"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// checkOwnVersions refuses the versions that would be misread in a local chart's Chart.yaml,
// and in those of its defaults that the component's values leave in force.
func checkOwnVersions(dir string, files filetree.Tree, own *values.Value) error {
	read := func(name string) *values.Value {
		parsed, _ := values.Parse(filepath.Join(dir, name), files[name].Data, false) // what Helm cannot read, the render reports
		return parsed
	}
	// A chart's own version names no image.
	metadata, merged := read(helmchart.MetadataFile).Without(values.Keys("version")), values.Merge(read("values.yaml"), own)
	return problem.Join(metadata.CheckVersions(metadata.Node()), merged.CheckVersions(merged.Node()))
}

// checkVersionsIn refuses the versions that would be misread in a file that Kustomize reads. Once it is built, their text is lost.
func checkVersionsIn(name string, text []byte) error {
	if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" && ext != ".json" {
		return nil
	}
	var problems problem.List
	documents, _ := yamldoc.Salvage(name, text) // Kustomize has read it
	for _, document := range documents {
		// What is no object is a generator's data, which stays as it is.
		if yamldoc.Scalar(document, "kind") != "" {
			problems.Collect(values.Cluster.CheckVersions(yamldoc.Place{File: name, Node: document}))
		}
	}
	return problems.Err()
}
