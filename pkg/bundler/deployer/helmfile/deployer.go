// Package helmfile gives each folder of a bundle a release in a helmfile.yaml.
package helmfile

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/internal/argoflags"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Deployer is the helmfile deployer.
type Deployer struct {
	// PlainHTTP has OCI registries reached without TLS.
	PlainHTTP bool
	// ArgoCD has no meaning here, which Check says if it is set.
	ArgoCD argocd.Settings
}

// Check refuses what only Argo CD can do, and charts whose address helmfile would misread.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	warnings, err = deploy.CheckReleases(request, "helmfile")
	problems.Collect(err)
	if problems.Collect(argoflags.Refuse(d.ArgoCD, "helmfile")) && d.ArgoCD != (argocd.Settings{}) {
		warnings = append(warnings, "--repo, --revision and --repo-path have no effect with helmfile, which reads the bundle where it lies")
	}
	for _, bundle := range request.Bundles {
		for folder, component := range bundle.Each() {
			if !folder.IsChart() {
				problems.CollectAt(component.At, checkUpstream(*folder.Upstream))
			}
		}
	}
	return warnings, problems.Err()
}

// checkUpstream refuses what cannot be escaped: helmfile renders a release's chart and version until they no longer change.
func checkUpstream(upstream localformat.Upstream) error {
	switch {
	case upstream.Path == "" && strings.Contains(upstream.Chart+upstream.Version, "{{"):
		return problem.New(problem.Position{}, "helmfile would take the {{ in the chart's name for a template", "pass --vendor-charts")
	case upstream.Path != "" && !isPlainGit(upstream):
		return problem.New(problem.Position{}, "helmfile cannot tell the chart's path from its repository, since one of them holds @, :: or ?", "pass --vendor-charts")
	}
	return nil
}

// Generate returns helmfile.yaml, and what some of its releases need beside.
func (d Deployer) Generate(bundle deploy.Bundle) (deploy.Output, error) {
	files, err := d.files(bundle)
	return deploy.Output{Files: files, Readme: "\n`helmfile destroy` uninstalls the releases in reverse order.\n" + deploy.ReleaseTable(bundle)}, err
}

// Steps deploy through helmfile.
func (Deployer) Steps(dir string) []deploy.Step {
	helmfile := "helmfile --file " + deploy.ShellPath(dir, stateFile)
	return []deploy.Step{
		{Purpose: "see what would change; this needs helmfile 1 and the helm-diff plugin", Command: helmfile + " diff"},
		{Purpose: "install or upgrade the releases in Helm's current cluster", Command: helmfile + " apply"},
	}
}

// Storage says that a release is kept as Helm renders it.
func (Deployer) Storage() helmchart.Storage { return helmchart.AsRendered }

// Flags returns --plain-http.
func (d Deployer) Flags() []deploy.Flag {
	return []deploy.Flag{deploy.Switch("plain-http", d.PlainHTTP)}
}
