package bundler

import (
	"context"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helm"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// files returns all that belongs in the output folder, but for its checksums.txt.
func (r *run) files(ctx context.Context) (filetree.Tree, error) {
	if r.site != nil {
		return r.siteFiles(ctx)
	}
	return r.jobs[0].files(ctx, nil)
}

func (r *run) steps() readme.Steps {
	settings := r.argo
	location := readme.Location{Repo: settings.Repo, Revision: settings.Revision, Path: settings.RepoPath}
	switch r.Deployer {
	case deployArgoCD:
		return readme.ArgoCDSteps(location, settings.Namespace)
	case deployTerraform:
		return readme.TerraformSteps(location)
	}
	return readme.HelmSteps
}

// files numbers the job's folders and has the deployer add to them. With a
// walker, the bundle gets an AppProject.
func (j *job) files(ctx context.Context, walker *walk.Walker) (filetree.Tree, error) {
	folders := j.numberFolders()
	if len(folders) == 0 {
		return nil, problem.New(j.recipe.Place.At("componentRefs"), "no component renders any object", "check the manifests and their values")
	}
	page := readme.Page{Title: "Bundle", Input: j.input(), Steps: j.run.steps()}
	if j.cluster != nil {
		page.Title, page.Steps = "Cluster "+j.cluster.Name, func(string) []readme.Step { return j.run.steps()("../..") }
	}
	var added filetree.Tree
	if j.run.Deployer == deployHelm {
		added = helm.Files(folders, j.run.Fetch.PlainHTTP)
		for _, folder := range folders {
			page.Releases = append(page.Releases, readme.Release{Folder: folder.Dir, Namespace: folder.Namespace, Shape: j.byName[folder.Component].shapeOf(folder)})
		}
	} else {
		var err error
		if added, page.Applications, err = j.applicationFiles(ctx, folders, walker); err != nil {
			return nil, err
		}
	}
	origin, err := record.Provenance(yamldoc.Marker(j.input()), j.run.Deployer, j.inputs.Sums(), j.pins.Used())
	if err != nil {
		return nil, err
	}
	addTopFiles(added, page, origin, "[0-9]*-*/**")
	return localformat.Assemble(folders, added)
}

// addTopFiles adds the files that every bundle has at its top. below matches the generated folders.
func addTopFiles(files filetree.Tree, page readme.Page, origin []byte, below ...string) {
	files.Add(readme.FileName, page.Markdown())
	files.Add(record.ProvenanceFile, origin)
	patterns := []string{vcsrules.AttributesFile, record.ChecksumsFile}
	for _, name := range files.Paths() {
		if !strings.Contains(name, "/") {
			patterns = append(patterns, name)
		}
	}
	files.Add(vcsrules.AttributesFile, vcsrules.ForTop(append(patterns, below...)))
}

func (j *job) numberFolders() []localformat.Folder {
	var folders []localformat.Folder
	for _, p := range j.parts {
		folders = append(folders, p.folders...)
	}
	localformat.Number(folders)
	rest := folders
	for _, p := range j.parts {
		p.folders, rest = rest[:len(p.folders)], rest[len(p.folders):]
	}
	return folders
}

// applicationFiles writes the same Applications as YAML below a root, or for Terraform.
func (j *job) applicationFiles(ctx context.Context, folders []localformat.Folder, walker *walk.Walker) (filetree.Tree, []overview.Row, error) {
	root, settings, marker := j.argo.Root(), j.argo, yamldoc.Marker(j.input())
	if walker != nil {
		settings.Project = j.cluster.Name
	}
	children := make([]application.Application, len(folders))
	for i, folder := range folders {
		var err error
		if children[i], err = settings.Child(folder, j.byName[folder.Component].ArgoCD); err != nil {
			return nil, nil, err
		}
	}
	files, err := argocd.Files(root, folders, children, marker)
	if err != nil {
		return nil, nil, err
	}
	var project *application.Project
	if walker != nil {
		if project, err = j.project(ctx, walker, folders, files); err != nil {
			return nil, nil, err
		}
		text, err := yamldoc.Encode(marker, project)
		if err != nil {
			return nil, nil, err
		}
		files.Add(application.ProjectFile, text)
	}
	if j.run.Deployer == deployTerraform {
		return terraform.Module(children, project, marker), overview.Generated(nil, children), nil
	}
	return files, overview.Generated(&root, children), nil
}
