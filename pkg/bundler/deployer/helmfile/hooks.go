package helmfile

import (
	"maps"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	hooksFile = "hooks.sh"
	// helm4File is a base of the state. It is a template, since Helm 3 refuses its flags, and no setting of helmfile depends on Helm's version.
	helm4File = "helm4.yaml.gotmpl"
	helm4Text = yamldoc.MarkerStart + ` Helm 4 is told to apply and to wait as Helm 3 does.
{{- if hasPrefix "v4." (exec "bash" (list "hooks.sh" "helm-version")) }}
helmDefaults:
  syncArgs: [--server-side=false, --wait=legacy]
{{- end }}
`
)

type hook struct {
	Events  []string `yaml:"events,flow"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args,flow"`
}

// addHooks returns the hooks of a release that needs a step which Helm does not take, and adds what they read.
func (d Deployer) addHooks(files filetree.Tree, folder localformat.Folder, component deploy.Component, namespaces map[string]deploy.NamespaceObject) ([]hook, error) {
	_, isLabelled := namespaces[folder.Namespace]
	isInGit := !folder.IsChart() && folder.Upstream.Path != ""
	if !isLabelled && !isInGit && !folder.UsesOwnCRDs && !folder.HoldsNamespace && !deploy.OwnsCRDs(component, folder) {
		return nil, nil
	}
	events := []string{"prepare", "preapply", "presync"}
	if folder.HoldsNamespace {
		events = append(events, "preuninstall")
	}
	data, err := shell.Settings{PlainHTTP: d.PlainHTTP, Namespaces: namespaces}.Data(folder, component)
	maps.Copy(files, data)
	args := []string{hooksFile, "{{ .Event.Name }}", folder.Dir, "{{ .Release.KubeContext }}", "{{ .HelmfileCommand }}"}
	return []hook{{Events: events, Command: "bash", Args: args}}, err
}
