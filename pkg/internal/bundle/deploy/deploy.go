// Package deploy says what a deployer is: it adds to a bundle's folders the
// files from which one tool installs them. It sees folders, never the recipe.
package deploy

import (
	"io/fs"
	"iter"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Request is all the bundles of a run, before anything is fetched. Their
// folders are not numbered, and hold a chart's files only if it is local. A
// cluster that the run leaves alone has components but no folders.
type Request struct {
	Bundles []Bundle
	// Site is nil for a recipe.
	Site *Site
}

// Site is what holds for all the clusters of a site.
type Site struct {
	// Marker is the first line of the files at its top.
	Marker string
	// Projects gives each cluster an AppProject.
	Projects bool
	// Existing, if set, is what the site's folder holds before the run.
	Existing fs.FS
}

// Bundle is the folders for one cluster.
type Bundle struct {
	// Folders are in deployment order.
	Folders []localformat.Folder
	// Components, in that order too, say what the folders do not. They are optional.
	Components []Component
	// Marker is the first line of the files at the bundle's top.
	Marker string
	// Cluster is nil outside a site.
	Cluster *Cluster
	// ServerSideApply has every object applied server-side, where the tool has a choice.
	ServerSideApply bool
	// Parallel has a folder wait only for what its component depends on, and not for every earlier one.
	Parallel bool
	// Existing, if set, is what the bundle's folder holds before the run.
	Existing fs.FS
	// Project is set if the bundle is to have an AppProject.
	Project ProjectFunc
}

// ProjectFunc renders the bundle that will be at repoPath, and returns the AppProject that allows just that.
type ProjectFunc func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error)

// Cluster is a cluster of a site.
type Cluster struct {
	// Dir is its bundle's folder, from the top of the site.
	Name, Dir   string
	Destination application.Target
	// Place is its entry in the site file.
	Place yamldoc.Place
}

// Component is what a component's folders have in common.
type Component struct {
	Name, Namespace string
	// At is where the recipe names it.
	At problem.Position
	// Holds words what its main folder holds.
	Holds string
	// Releases are the names that its folders have or, with other values, could
	// have. So a collision does not come and go with a value.
	Releases []string
	ArgoCD   application.Override
	// DependsOn names its dependencyRefs or, in a parallel bundle, all the earlier components that it waits for.
	DependsOn []string
	// DefaultRetry, if set, says how failed syncs are retried where no setting does.
	DefaultRetry *application.Retry
	// OwnsCRDs has the files in its chart's crds/ upgraded too, but for those of CRDExcludedSubcharts.
	OwnsCRDs             bool
	CRDExcludedSubcharts []string
	// CRDsDisownedAt is where ownsCRDs: false is stated, if it is.
	CRDsDisownedAt *problem.Position
}

// Each yields the folders in order, each with its component.
func (b Bundle) Each() iter.Seq2[localformat.Folder, Component] {
	return func(yield func(localformat.Folder, Component) bool) {
		components := make(map[string]Component, len(b.Components))
		for _, component := range b.Components {
			components[component.Name] = component
		}
		for _, folder := range b.Folders {
			if !yield(folder, components[folder.Component]) {
				return
			}
		}
	}
}

// Describe words what one of the component's folders holds.
func (c Component) Describe(folder localformat.Folder) string {
	if folder.Name != c.Name {
		return "manifests"
	}
	return c.Holds
}

// Output is what a deployer adds.
type Output struct {
	// Files have their paths from the bundle's top.
	Files filetree.Tree
	// Readme is the Markdown with which the README ends.
	Readme string
	// Warnings ask the user for a step, and Notes do not.
	Warnings, Notes []string
	// Superseded are files in the bundle's folder that the tool
	// would deploy beside the generated ones, though they are their predecessors.
	Superseded []string
}

// SiteOutput is what a deployer adds at the top of a site.
type SiteOutput struct {
	Output
	// Entry is the file through which all the clusters are deployed.
	Entry string
	// NeedsEveryCluster is true if Entry fails, or does harm, while a cluster has no bundle.
	NeedsEveryCluster bool
}
