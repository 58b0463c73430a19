package argocd

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
)

// Deployer is the argocd deployer.
type Deployer struct {
	Settings Settings
	// artifact is nil for a bundle that goes into a folder.
	artifact *deploy.Artifact
}

// Generate returns the Applications' files, and the README's part on them.
func (d Deployer) Generate(bundle Bundle) (deploy.Output, error) {
	out, err := Generate(d.Settings, bundle)
	if err != nil {
		return deploy.Output{}, err
	}
	output := deploy.Output{Files: out.Files, Readme: d.readme(out.Root, out.Children), Notes: out.Notes, Superseded: out.superseded()}
	// In a site, the top root applies each cluster's.
	if bundle.Cluster == nil {
		output.Warnings = rootWarnings(bundle.Existing, out.Files)
	}
	return output, nil
}

func (d Deployer) readme(root application.Application, children []application.Application) string {
	text := readme.Applications(overview.Generated(&root, children))
	if d.Settings.OrderedUpgrades {
		return orderedReadme + text
	}
	return text
}

// GenerateSite returns a root over the clusters' roots and their projects.
func (d Deployer) GenerateSite(request deploy.Request) (deploy.SiteOutput, error) {
	settings := d.Settings.completed()
	// It pins nothing: each cluster's root follows the branch by itself, so that none waits for another.
	unordered := settings
	unordered.OrderedUpgrades = false
	root := unordered.root()
	root.Spec.Source.Directory = &application.Directory{
		Recurse: true, Exclude: "*/*/*/*",
		Include: fmt.Sprintf("{%s/*/%s,%[1]s/*/%[3]s}", site.ClustersDir, application.RootFile, application.ProjectFile),
	}
	var roots []application.Application
	for _, bundle := range request.Bundles {
		roots = append(roots, settings.forCluster(bundle.Cluster).root())
	}
	files, err := filesOf(root, nil, nil, request.Site.Marker)
	top := deploy.Output{Files: files, Readme: d.readme(root, roots), Warnings: rootWarnings(request.Site.Existing, files)}
	// An artifact replaces the whole site, and the root would prune a cluster that it lacks.
	return deploy.SiteOutput{Output: top, Entry: application.RootFile, NeedsEveryCluster: d.artifact != nil}, err
}

// Steps deploy through the root Application.
func (d Deployer) Steps(dir string) []deploy.Step {
	s := d.Settings.completed()
	publish := []deploy.Step{
		{Purpose: "see what Argo CD will do", Command: "aicr verify " + deploy.ShellPath(dir, ".")},
		deploy.Commit(s.Repo, s.Revision, s.RepoPath),
	}
	if s.isArtifact() {
		publish, dir = s.artifactSteps(), "."
	}
	return append(publish, []deploy.Step{
		{
			Purpose: "once for each Argo CD: without this, waves do not wait for each other",
			Command: "kubectl -n " + s.Namespace + " patch cm argocd-cm --patch-file " + deploy.ShellPath(dir, application.HealthPatchFile),
		},
		{Purpose: "hand the bundle to Argo CD", Command: "kubectl apply -f " + deploy.ShellPath(dir, application.RootFile)},
	}...)
}
