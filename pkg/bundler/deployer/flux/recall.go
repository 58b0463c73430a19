package flux

import (
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Recall reads the repository that the sources name, and the namespace and the path that the HelmReleases do.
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
	names, _ := fs.Glob(bundle, "[0-9]*-*/"+releaseFile) // the pattern is valid
	for _, name := range names {
		for _, release := range documentsIn(bundle, name) {
			flags[namespaceFlag] = yamldoc.Scalar(release, "metadata", "namespace")
			// Only a release whose chart is the folder says where the bundle is.
			if chart := yamldoc.Scalar(release, "spec", "chart", "spec", "chart"); path.Base(chart) == path.Dir(name) {
				flags["repo-path"] = path.Dir(chart)
			}
		}
	}
	return deploy.Earlier{Flags: flags}
}

// documentsIn returns none of a file that cannot be read.
func documentsIn(bundle fs.FS, name string) []*yaml.Node {
	data, _ := fs.ReadFile(bundle, name)
	documents, _ := yamldoc.Salvage(name, data)
	return documents
}
