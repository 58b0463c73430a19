// Package helm adds to a bundle the scripts that install its folders with Helm.
package helm

import (
	"maps"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const deployScript = "deploy.sh"

// Files returns what the Helm deployer adds to a bundle. With plainHTTP, OCI
// registries are reached without TLS.
func Files(folders []localformat.Folder, plainHTTP bool) filetree.Tree {
	return filesFor(deploy.Bundle{Folders: folders}, plainHTTP)
}

func filesFor(bundle deploy.Bundle, plainHTTP bool) filetree.Tree {
	files := filetree.Tree{deployScript: shell.Deploy(bundle.Parallel), "undeploy.sh": shell.Undeploy()}
	for folder, component := range bundle.Each() {
		maps.Copy(files, shell.Settings{PlainHTTP: plainHTTP, Parallel: bundle.Parallel}.Data(folder, component))
	}
	return files
}
