package helm

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/internal/argoflags"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Deployer is the helm deployer.
type Deployer struct {
	// PlainHTTP has OCI registries reached without TLS.
	PlainHTTP bool
	// ArgoCD has no effect here, which Check says if it is set.
	ArgoCD argocd.Settings
}

// Check refuses another cluster than Helm's current one, and what else only Argo CD can do.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	warnings, err = deploy.CheckReleases(request, deployScript)
	problems.Collect(err)
	if d.ArgoCD != (argocd.Settings{}) {
		warnings = append(warnings, "the Argo CD flags have no effect with the helm deployer; did you mean --deployer argocd?")
		_, err := d.ArgoCD.Complete()
		problems.Collect(err)
	}
	problems.Collect(argoflags.Refuse(argocd.Settings{DestinationServer: d.ArgoCD.DestinationServer, DestinationName: d.ArgoCD.DestinationName}, deployScript))
	return warnings, problems.Err()
}

// Generate returns the scripts and their data, and the README's list of releases.
func (d Deployer) Generate(bundle deploy.Bundle) (deploy.Output, error) {
	files, err := filesFor(bundle, d.PlainHTTP)
	return deploy.Output{Files: files, Readme: "\n`./undeploy.sh` asks, and then uninstalls the releases in reverse order.\n" + deploy.ReleaseTable(bundle)}, err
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

// Storage says that a release is kept as Helm renders it.
func (Deployer) Storage() helmchart.Storage { return helmchart.AsRendered }

// Flags returns --plain-http.
func (d Deployer) Flags() []deploy.Flag {
	return []deploy.Flag{deploy.Switch("plain-http", d.PlainHTTP)}
}
