// Package flux gives each folder of a bundle a HelmRelease, and the bundle their
// sources and a kustomization that lists it all.
package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/internal/argoflags"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	// maxConfigMap is the most that a ConfigMap holds.
	maxConfigMap  = 1 << 20
	namespaceFlag = "flux-namespace"
)

// Deployer is the flux deployer.
type Deployer struct {
	// Namespace holds Flux's objects; by default flux-system.
	Namespace string
	// PlainHTTP has OCI registries reached without TLS.
	PlainHTTP bool
	// ArgoCD says, in Repo, Revision and RepoPath, where the bundle will be. Without a Repo, that is
	// the GitRepository which flux bootstrap makes. Check refuses the other settings.
	ArgoCD argocd.Settings
}

func (d Deployer) namespace() string { return cmp.Or(d.Namespace, "flux-system") }
func (d Deployer) repoPath() string  { return path.Clean(d.ArgoCD.RepoPath) }

// Check refuses what only Argo CD can do, and sources and values that Flux cannot read.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	problems.Collect(d.checkSettings())
	warnings, err = deploy.CheckReleases(request, "Flux", clientSideApply)
	problems.Collect(err)
	for _, bundle := range request.Bundles {
		for folder, component := range bundle.Each() {
			if block := component.ArgoCD; block.CascadeDelete != nil && !*block.CascadeDelete {
				problems.Add(block.Place.At("cascadeDelete"), "the objects of "+component.Name+" are to outlive it, and Flux would uninstall them",
					"remove cascadeDelete, and give the objects that must stay the annotation helm.sh/resource-policy: keep")
			}
			if len(folder.Files[localformat.ValuesFile].Data) > maxConfigMap {
				problems.Add(component.At, "the values of "+component.Name+" are larger than the 1 MiB of the ConfigMap from which Flux reads them", "move the bulk into manifests")
			}
			if upstream := folder.Upstream; !folder.IsChart() && upstream.Path != "" {
				problems.CollectAt(component.At, cmp.Or(checkGitURL(upstream.Source), checkChartRevision(upstream.Version)))
			}
		}
	}
	return warnings, problems.Err()
}

// CheckUnused refuses a Namespace.
func (d Deployer) CheckUnused(chosen string) error {
	if d.Namespace == "" {
		return nil
	}
	return problem.New(problem.Flag(namespaceFlag), "a bundle for "+chosen+" has no objects of Flux's", "leave it out, or use --deployer flux")
}

func (d Deployer) checkSettings() error {
	var problems problem.List
	given := d.ArgoCD
	problems.Collect(argoflags.Refuse(given, "Flux"))
	problems.CollectAt(problem.Flag(namespaceFlag), naming.CheckNamespace(d.namespace()))
	problems.CollectAt(problem.Flag("repo-path"), naming.CheckRepositoryPath(given.RepoPath))
	if given.Repo != "" {
		problems.CollectAt(problem.Flag("repo"), cmp.Or(address.CheckGit(given.Repo), checkGitURL(given.Repo)))
	}
	if given.Revision != "" && given.Repo == "" {
		problems.Add(problem.Flag("revision"), "without --repo the bundle uses your GitRepository, which has a revision of its own", "pass --repo too, or leave this flag out")
	} else if given.Revision != "" {
		problems.CollectAt(problem.Flag("revision"), cmp.Or(naming.CheckRevision(given.Revision), checkRevision(given.Revision)))
	}
	return problems.Err()
}

// Generate returns the HelmReleases, their sources and the kustomization.
func (d Deployer) Generate(bundle deploy.Bundle) (deploy.Output, error) {
	files, notes, err := d.files(bundle)
	return deploy.Output{Files: files, Readme: deploy.ReleaseTable(bundle), Notes: notes}, err
}

// Storage says that a release is kept as Kustomize writes it.
func (Deployer) Storage() helmchart.Storage { return helmchart.Kustomized }

// Flags returns those that say where the bundle and Flux are, and --plain-http.
func (d Deployer) Flags() []deploy.Flag {
	flags := argoflags.Shared(d.ArgoCD)
	flags[0].Default = "" // without a repository, there is the user's own GitRepository
	return append(flags, deploy.Flag{Name: namespaceFlag, Value: d.Namespace, Default: Deployer{}.namespace()}, deploy.Switch("plain-http", d.PlainHTTP))
}

// Steps deploy through a Kustomization of Flux's.
func (d Deployer) Steps(string) []deploy.Step {
	namespace, source := " --namespace="+d.namespace(), d.namespace()
	steps := []deploy.Step{deploy.Commit("the repository of the GitRepository "+source, "the revision that it follows", d.repoPath())}
	if d.ArgoCD.Repo != "" {
		own := d.ownRepository()
		source = own.Metadata.Name
		steps = []deploy.Step{
			deploy.Commit(d.ArgoCD.Repo, d.revision(), d.repoPath()),
			{Purpose: "once: let Flux read the repository", Command: "flux create source git " + source + namespace + " --url=" + markup.Shell(own.Spec.URL) + own.Spec.Ref.flag()},
		}
	}
	return append(steps, deploy.Step{
		Purpose: "once, unless a Kustomization of yours already takes in that folder; this needs Flux 2.8",
		Command: "flux create kustomization " + d.kustomizationName() + namespace + " --source=GitRepository/" + source + " --path=" + markup.Shell("./"+strings.TrimPrefix(d.repoPath()+"/", "./")) + " --prune",
	})
}

// kustomizationName differs between any two bundles, since flux create would point
// one's Kustomization at the other, and so have Flux uninstall all its releases.
func (d Deployer) kustomizationName() string {
	return deploy.Label(d.repoPath(), d.ArgoCD.Repo+" "+d.repoPath())
}
