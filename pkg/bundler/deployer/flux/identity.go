package flux

import (
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Identify returns the repository that the sources name, or the namespace and the path that a HelmRelease does.
func (Deployer) Identify(name string, text []byte) deploy.Identity {
	switch {
	case name == sourcesFile:
		return deploy.Identity{Repo: ownRepositoryIn(text)}
	case path.Base(name) != releaseFile || strings.Count(name, "/") != 1:
		return deploy.Identity{}
	}
	release := yamldoc.Glance(text)
	identity := deploy.Identity{Settings: []deploy.Setting{{What: "Flux's namespace", Flag: namespaceFlag, Value: yamldoc.Scalar(release, "metadata", "namespace")}}}
	// Only a release whose chart is the folder says where the bundle is.
	_, folder, _ := strings.Cut(path.Dir(name), "-")
	chart := yamldoc.Lookup(release, "spec", "chart", "spec")
	if dir := yamldoc.Scalar(chart, "chart"); yamldoc.Scalar(chart, "sourceRef", "kind") == "GitRepository" && strings.HasSuffix(dir, "-"+folder) {
		identity.Path = path.Dir(dir)
	}
	return identity
}

func ownRepositoryIn(sources []byte) string {
	text, _ := yamldoc.Text("", sources)
	documents, _ := yamldoc.Parse("", text, yamldoc.Lenient) // what cannot be read has none
	for _, document := range documents {
		if yamldoc.Scalar(document.Root, "kind") == "GitRepository" && yamldoc.Scalar(document.Root, "spec", "interval") == ownInterval {
			return yamldoc.Scalar(document.Root, "spec", "url")
		}
	}
	return "Flux's own"
}
