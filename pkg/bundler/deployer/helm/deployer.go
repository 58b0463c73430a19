package helm

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Deployer is the helm deployer.
type Deployer struct {
	// PlainHTTP has OCI registries reached without TLS.
	PlainHTTP bool
	// ArgoCD has no effect here, which Check says if it is set.
	ArgoCD argocd.Settings
}

// Check refuses a second cluster, and two releases of one name.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	if d.ArgoCD != (argocd.Settings{}) {
		warnings = append(warnings, "the Argo CD flags have no effect with the helm deployer; did you mean --deployer argocd?")
		_, err := d.ArgoCD.Complete()
		problems.Collect(err)
	}
	for _, bundle := range request.Bundles {
		for _, component := range bundle.Components {
			if block := component.ArgoCD; block.Destination != (application.Target{}) && block.Cluster == "" {
				problems.Add(block.Place.At("destination"), component.Name+" is meant for another cluster, and deploy.sh installs into one",
					"use --deployer argocd, or disable the component")
			} else if block.Place.Node != nil {
				warnings = append(warnings, component.Name+": the argocd block has no effect with the helm deployer")
			}
		}
		problems.Collect(deploy.CheckNames(bundle))
	}
	return warnings, problems.Err()
}

// Generate returns the scripts and their data, and the README's list of releases.
func (d Deployer) Generate(bundle deploy.Bundle) (deploy.Output, error) {
	return deploy.Output{Files: filesFor(bundle, d.PlainHTTP), Readme: "\n`./undeploy.sh` uninstalls the releases in reverse order.\n" + deploy.ReleaseTable(bundle)}, nil
}

// Steps deploy through deploy.sh.
func (Deployer) Steps(dir string) []deploy.Step {
	script := deploy.ShellPath(dir, deployScript)
	if !strings.Contains(script, "/") {
		script = "./" + script
	}
	return []deploy.Step{
		{Purpose: "see the commands", Command: script + " --dry-run"},
		{Purpose: "install or upgrade each folder in Helm's current cluster", Command: script},
	}
}
