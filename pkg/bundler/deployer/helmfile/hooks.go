package helmfile

import (
	"maps"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const hooksFile = "hooks.sh"

type hook struct {
	Events  []string `yaml:"events,flow"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args,flow"`
}

// addHooks returns the hooks of a release that needs a step which Helm does not take, and adds what they read.
func (d Deployer) addHooks(files filetree.Tree, folder localformat.Folder, component deploy.Component, namespaces map[string]deploy.NamespaceObject) ([]hook, error) {
	if _, isLabelled := namespaces[folder.Namespace]; !isLabelled && !folder.UsesOwnCRDs && !folder.HoldsNamespace && !deploy.OwnsCRDs(component, folder) {
		return nil, nil
	}
	events := []string{"presync"}
	if folder.HoldsNamespace {
		events = append(events, "preuninstall")
	}
	files[hooksFile] = shell.Hooks()
	data, err := shell.Settings{PlainHTTP: d.PlainHTTP, Namespaces: namespaces}.Data(folder, component)
	maps.Copy(files, data)
	return []hook{{Events: events, Command: "bash", Args: []string{hooksFile, "{{ .Event.Name }}", folder.Dir, "{{ .Release.KubeContext }}"}}}, err
}
