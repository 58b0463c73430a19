package flux

import (
	"cmp"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Recall reads the repository that the sources name, and the namespace and the path that the releases do.
func (Deployer) Recall(bundle fs.FS) deploy.Earlier {
	flags := map[string]string{}
	for _, source := range documentsIn(bundle, sourcesFile) {
		if yamldoc.Scalar(source, "kind") == "GitRepository" && yamldoc.Scalar(source, "spec", "interval") == ownInterval {
			flags["repo"] = yamldoc.Scalar(source, "spec", "url")
			for _, revision := range yamldoc.Entries(yamldoc.Lookup(source, "spec", "ref")) {
				flags["revision"] = revision.Value
			}
		}
	}
	earlier := deploy.Earlier{Flags: flags}
	names, _ := fs.Glob(bundle, "[0-9]*-*/"+releaseFile) // the pattern is valid
	for _, name := range names {
		for _, document := range documentsIn(bundle, name) {
			flags[namespaceFlag] = yamldoc.Scalar(document, "metadata", "namespace")
			chart := cmp.Or(yamldoc.Lookup(document, "spec", "chart", "spec"), yamldoc.Lookup(document, "spec"))
			// Only a chart in the bundle says where that is.
			if base, _, isOwn := splitChartPath(path.Clean(yamldoc.Scalar(chart, "chart")), path.Dir(name)); isOwn {
				if flags["repo-path"] = base; yamldoc.Scalar(chart, "reconcileStrategy") == "Revision" {
					earlier.ReadInPlace = append(earlier.ReadInPlace, path.Dir(name))
				}
			}
		}
	}
	return earlier
}

// documentsIn returns none of a file that cannot be read.
func documentsIn(bundle fs.FS, name string) []*yaml.Node {
	data, _ := fs.ReadFile(bundle, name)
	documents, _ := yamldoc.Salvage(name, data)
	return documents
}
