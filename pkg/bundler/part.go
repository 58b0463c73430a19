package bundler

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// part is one component on its way from the recipe to its folders.
type part struct {
	*recipe.Component
	job   *job
	entry registry.Entry

	siteValues *values.Value
	valueFiles []*values.Value
	settings   []values.Setting
	// switched is set by a flag or a site's list, and wins over the recipe.
	switched *values.Value
	enabled  bool

	// pending is set from prepare to finish, for a part that has something to fetch.
	pending         *draft
	folders         []localformat.Folder
	warnings, notes []string
}

// draft is what a component's folders are made from.
type draft struct {
	localformat.Component
	final *values.Value
	// patches are for a kustomization.
	patches []string
}

func (p *part) chartName() string {
	if p.Chart == "" && p.Path != "" {
		return path.Base(p.Path)
	}
	return cmp.Or(p.Chart, p.Name)
}

func (p *part) quirk() quirks.Quirk {
	if !p.Shape().IsChart() {
		return quirks.Quirk{}
	}
	return p.job.run.quirks[p.chartName()]
}

// needsFetch reports whether the main part may have to be fetched. A local
// chart may lack a dependency.
func (p *part) needsFetch() bool {
	shape := p.Shape()
	return shape == recipe.GitKustomization || shape == recipe.LocalChart || (shape.IsChart() && p.job.run.VendorCharts)
}

// prepare makes the component's folders as far as it can without fetching,
// which is far enough to find all that is wrong with the user's own files.
func (p *part) prepare(ctx context.Context) error {
	var problems problem.List
	if p.Tag == "main" || p.Tag == "master" {
		p.warnings = append(p.warnings, fmt.Sprintf("%s follows the branch %s, which moves; a tag or a commit would pin it", p.Name, p.Tag))
	}
	isSound := problems.Collect(p.Check())
	layers, err := p.layers()
	hasValues := problems.Collect(err)
	d := &draft{
		Component: localformat.Component{Name: p.Name, Namespace: p.Namespace, Marker: yamldoc.Marker(p.Name + " in " + p.job.input())},
		final:     layers[len(layers)-1].values,
	}
	// A template without its values would fail for no fault of its own.
	problems.Collect(p.addManifests(d, hasValues))
	if isSound && p.Shape().IsChart() {
		problems.Collect(p.addValues(d))
		problems.CollectAt(p.Place.Position(), p.addChart(ctx, d))
	} else if isSound {
		problems.Collect(p.checkValuesAreUsed())
		problems.CollectAt(p.Place.Position(), p.addKustomization(ctx, d))
	}
	problems.Collect(p.makeFolders(d))
	if p.needsFetch() {
		p.pending = d
	}
	return problems.Err()
}

// finish fetches what a pending part lacks.
func (p *part) finish(ctx context.Context) error {
	d, fetch := p.pending, p.buildKustomization
	if p.pending = nil; p.Shape().IsChart() {
		fetch = p.fetchChart
	}
	err := fetch(ctx, d)
	if err == nil {
		return p.makeFolders(d)
	} else if !problem.Is(err) {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return problem.At(p.Place.Position(), err)
}

func (p *part) makeFolders(d *draft) (err error) {
	p.folders, p.notes, err = localformat.Folders(d.Component)
	if len(p.folders) == 0 {
		p.notes = append(p.notes, p.Name+" renders no objects, so it has no folder")
	}
	if p.job.cluster != nil {
		p.shareFiles()
	}
	return problem.At(p.Place.At("name"), err)
}

// folder returns the folder that the component's path names, in Git or among the inputs.
func (p *part) folder(ctx context.Context) (input.Dir, error) {
	if p.Source == "" {
		dir, err := p.job.inputs.Dir(p.Path)
		return dir, problem.At(p.Place.At("path"), err)
	}
	checkout, err := p.job.run.fetcher.Checkout(ctx, p.Source, p.Tag, p.job.pins)
	if err != nil {
		return input.Dir{}, err
	}
	dir := input.Dir{FS: checkout, Path: path.Clean(p.Path), Name: fmt.Sprintf("%s//%s?ref=%s", p.Source, p.Path, p.Tag)}
	if info, err := fs.Stat(checkout, dir.Path); err != nil || !info.IsDir() {
		return dir, problem.New(p.Place.At("path"), fmt.Sprintf("%s has no folder %s at %s", p.Source, dir.Path, p.Tag), "check path and tag; submodules are not fetched")
	}
	return dir, nil
}

// shareFiles lets the clusters of a site hold one copy of equal files.
func (p *part) shareFiles() {
	for _, folder := range p.folders {
		for name, file := range folder.Files {
			folder.Files[name], _ = p.job.run.shared.Do(file.Sum, func() (filetree.File, error) { return file, nil })
		}
	}
}

// checkArgoCD refuses a destination that the deployer cannot honour.
func (p *part) checkArgoCD() {
	r, block := p.job.run, p.ArgoCD
	switch {
	case block.Cluster != "" && r.site == nil:
		r.problems.Add(block.Place.At("cluster"), p.Name+" names a cluster, and there are clusters only in a site", "pass --site, or use destination")
	case r.Deployer != deployHelm || block.Place.Node == nil:
	case block.Destination != (application.Target{}):
		r.problems.Add(block.Place.At("destination"), p.Name+" is meant for another cluster, and deploy.sh installs into one", "use --deployer argocd, or disable the component")
	default:
		p.job.warnings = append(p.job.warnings, p.Name+": the argocd block has no effect with the helm deployer")
	}
}

// shapeOf words what one of the component's folders holds.
func (p *part) shapeOf(folder localformat.Folder) string {
	shape := p.Shape()
	switch {
	case folder.Name != p.Name || shape == recipe.ManifestsOnly:
		return "manifests"
	case !shape.IsChart():
		return "kustomization"
	case shape == recipe.LocalChart:
		return "local chart"
	case folder.IsChart():
		return "vendored chart"
	}
	return "upstream chart"
}
