package identity

import (
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const releaseFile, sourcesFile = "helmrelease.yaml", "sources.yaml"

// compareReleases takes two HelmReleases of a folder. Only one whose chart is the folder says where the bundle is.
func (c *comparison) compareReleases(folder string, old, now []byte) {
	read := func(data []byte) (namespace, top string) {
		root := parse(data)
		chart := yamldoc.Lookup(root, "spec", "chart", "spec")
		if dir := yamldoc.Scalar(chart, "chart"); yamldoc.Scalar(chart, "sourceRef", "kind") == "GitRepository" && strings.HasSuffix(dir, "-"+folder) {
			top = path.Dir(dir)
		}
		return yamldoc.Scalar(root, "metadata", "namespace"), top
	}
	oldNamespace, oldTop := read(old)
	namespace, top := read(now)
	c.compare("Flux's namespace", "flux-namespace", oldNamespace, namespace, "")
	c.compareHomes(app{path: oldTop}, app{path: top})
}

// ownRepository returns the bundle's among its sources, which is the only one that is read each minute.
func ownRepository(sources []byte) string {
	text, _ := yamldoc.Text("", sources)
	documents, _ := yamldoc.Parse("", text, yamldoc.Lenient) // what cannot be read has none
	for _, document := range documents {
		if yamldoc.Scalar(document.Root, "kind") == "GitRepository" && yamldoc.Scalar(document.Root, "spec", "interval") == "1m" {
			return yamldoc.Scalar(document.Root, "spec", "url")
		}
	}
	return "Flux's own"
}
