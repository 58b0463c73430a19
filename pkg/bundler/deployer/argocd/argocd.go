// Package argocd gives each folder of a bundle an Argo CD Application, and the
// bundle an app-of-apps root.
//
// A folder with a Chart.yaml gets one path-based source. A folder without gets
// two: the upstream chart, and a ref that lends it the folder's values. In a
// bundle that is an OCI artifact it gets one, with the values inline.
package argocd

import (
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Bundle is numbered folders, and optionally what else is known of their components and their cluster.
type Bundle = deploy.Bundle

// Generated is the objects for a bundle, and the files that hold them.
type Generated struct {
	Root application.Application
	// Children has an Application for each folder, in order.
	Children []application.Application
	// Project is nil unless the bundle is to have one.
	Project *application.Project
	// Files have their paths from the bundle's top.
	Files filetree.Tree
	// Notes tell of folders that are applied otherwise than the bundle asks.
	Notes []string

	others []otherChild
}

// Generate walks the folders, gives each its Application, and adds the root.
func Generate(settings Settings, bundle Bundle) (Generated, error) {
	settings, err := settings.Complete()
	if err != nil {
		return Generated{}, err
	}
	settings = settings.forCluster(bundle.Cluster)
	out, children := Generated{Root: settings.root()}, settings
	if bundle.Project != nil {
		children.Project = bundle.Cluster.Name
	}
	for folder, component := range bundle.Each() {
		child, err := children.child(folder, component, bundle.ServerSideApply)
		if err != nil {
			return Generated{}, err
		}
		if bundle.ServerSideApply && !isServerSide(folder, true) {
			out.Notes = append(out.Notes, folder.Name+" has a null in a custom resource, which server-side apply refuses, so Argo CD is not asked to use that")
		}
		out.Notes = append(out.Notes, deploy.ExcludedCRDsNote(component, folder, "Argo CD")...)
		out.Children = append(out.Children, child)
	}
	if out.Files, err = filesOf(out.Root, bundle.Folders, out.Children, bundle.Marker); err != nil {
		return Generated{}, err
	}
	out.others = out.otherChildren(bundle.Existing)
	if bundle.Project != nil {
		err = out.addProject(settings, bundle)
	}
	if err == nil && settings.OrderedUpgrades {
		err = out.addKustomization(settings, bundle)
	}
	return out, err
}

// child returns a folder's Application: path-based if the folder has a
// Chart.yaml, and otherwise the upstream chart with the folder's values.
func (s Settings) child(folder localformat.Folder, component deploy.Component, prefersServerSide bool) (application.Application, error) {
	app := s.childWithoutSource(folder, component, prefersServerSide)
	switch {
	case folder.IsChart():
		app.Spec.Source = s.folderSource(folder)
	case s.isArtifact():
		app.Spec.Source = s.inlineSource(folder)
	default:
		app.Spec.Sources = s.upstreamSources(folder)
	}
	return app, s.checkChild(app, folder)
}

// addProject derives the project from the generated children alone, which a plain root selects.
func (g *Generated) addProject(settings Settings, bundle Bundle) error {
	files, err := localformat.Assemble(bundle.Folders, g.Files)
	if err != nil {
		return err
	}
	settings.OrderedUpgrades = false
	root, err := encode("", settings.root())
	if err != nil {
		return err
	}
	files.Add(application.RootFile, root)
	if g.Project, err = bundle.Project(files, settings.RepoPath, application.Metadata{Name: bundle.Cluster.Name, Namespace: settings.Namespace}); err != nil {
		return err
	}
	text, err := yamldoc.Encode(bundle.Marker, g.Project)
	g.Files.Add(application.ProjectFile, text)
	return err
}
