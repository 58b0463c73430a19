package identity

import (
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	releaseFile, sourcesFile = "helmrelease.yaml", "sources.yaml"
	// bootstrapped stands for the repository of flux bootstrap, whose URL a bundle does not hold.
	bootstrapped = "Flux's own"
)

// compareReleases takes two HelmReleases of a folder.
func (c *comparison) compareReleases(folder string, old, now []byte) {
	oldNamespace, oldTop := readRelease(folder, old)
	namespace, top := readRelease(folder, now)
	c.compare("Flux's namespace", "flux-namespace", oldNamespace, namespace, "")
	c.compareHomes(app{path: oldTop}, app{path: top})
}

// readRelease reads the HelmRelease of a folder, which is named without its number. Only
// one whose chart is the folder says where the bundle is; for any other, top is empty.
func readRelease(folder string, data []byte) (namespace, top string) {
	root := parse(data)
	chart := yamldoc.Lookup(root, "spec", "chart", "spec")
	if dir := yamldoc.Scalar(chart, "chart"); yamldoc.Scalar(chart, "sourceRef", "kind") == "GitRepository" && strings.HasSuffix(dir, "-"+folder) {
		top = path.Dir(dir)
	}
	return yamldoc.Scalar(root, "metadata", "namespace"), top
}

// fluxHome returns where the HelmReleases among files look for their charts, if any does.
func fluxHome(files filetree.Tree) app {
	for _, name := range files.Paths() {
		if dir, file, _ := strings.Cut(name, "/"); file == releaseFile && files.Has(path.Join(dir, helmchart.MetadataFile)) {
			_, folder, _ := strings.Cut(dir, "-")
			_, top := readRelease(folder, files[name].Data)
			return app{repo: ownRepository(files[sourcesFile].Data), path: top}
		}
	}
	return app{}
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
	return bootstrapped
}
