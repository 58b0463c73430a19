// Package helm adds to a bundle the scripts that install its folders with Helm.
package helm

import (
	"maps"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const deployScript = "deploy.sh"

// filesFor returns what the Helm deployer adds to a bundle. With plainHTTP, OCI
// registries are reached without TLS.
func filesFor(bundle deploy.Bundle, plainHTTP bool) (filetree.Tree, error) {
	files := filetree.Tree{deployScript: shell.Deploy(bundle.Parallel), "undeploy.sh": shell.Undeploy()}
	settings := shell.Settings{PlainHTTP: plainHTTP, Parallel: bundle.Parallel, Namespaces: deploy.LabelledNamespaces(bundle)}
	for folder, component := range bundle.Each() {
		data, err := settings.Data(folder, component)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, data)
	}
	return files, nil
}
