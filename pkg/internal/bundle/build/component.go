package build

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/gate"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/relocate"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// component is what building one component reads, and never changes.
type component struct {
	*plan.Component
	cluster *plan.Cluster
	options *Options
	memo    *memo
}

// content is what a component's folders are made from.
type content struct {
	localformat.Component
	values *values.Value
	// omitted are manifest files that the values switch off.
	omitted []string
	// patches are for a kustomization.
	patches []string
	// awaited is what a gate must wait for, of all that a local chart renders.
	awaited []gate.Wait
	sources []source
}

// draft is a component and what has come of it.
type draft struct {
	component
	// pins are its cluster's.
	pins            *fetch.Pins
	folders         []localformat.Folder
	warnings, notes []string
	sources         []source
	upgrades        upgrades.Records
	// folderNotes are made anew with the folders.
	folderNotes []string
	// relocated says which images it takes from a mirror.
	relocated relocate.Report
	// unfetched is kept only while something is left to fetch or to relocate.
	unfetched *content
}

// remote reaches what is not among the inputs.
type remote struct {
	client *fetch.Client
	pins   *fetch.Pins
}

// needsFetch reports whether the main part may have to be fetched. A local
// chart may lack a dependency.
func (c component) needsFetch() bool {
	shape := c.Shape()
	return shape == recipe.GitKustomization || shape == recipe.LocalChart || (shape.IsChart() && c.options.Vendor)
}

// prepare makes the component's folders as far as it can without fetching,
// which is far enough to find all that is wrong with the user's own files.
func (d *draft) prepare(ctx context.Context) error {
	var problems problem.List
	if d.Tag == "main" || d.Tag == "master" {
		d.warnings = append(d.warnings, fmt.Sprintf("%s follows the branch %s, which moves; a tag or a commit would not", d.Name, d.Tag))
	}
	isSound := problems.Collect(d.Check())
	resolved, err := d.cluster.Resolve(d.Component)
	d.warnings, d.notes = append(d.warnings, resolved.Warnings...), resolved.Notes
	hasValues := problems.Collect(err)
	out := &content{
		Component: localformat.Component{
			Name: d.Name, Release: d.ReleaseName, Namespace: d.Namespace, Marker: yamldoc.Marker(d.Name + " in " + d.cluster.Input), Storage: d.options.Storage,
		},
		values: resolved.Values, omitted: resolved.Omitted,
	}
	for _, name := range resolved.Files {
		out.sources = append(out.sources, source{name: name})
	}
	// A template without its values would fail for no fault of its own.
	problems.Collect(d.addManifests(out, hasValues))
	problems.Collect(d.addCriticalQuota(out))
	if isSound && d.Shape().IsChart() {
		found, err := d.addValues(out)
		if problems.Collect(err) && hasValues {
			problems.Collect(problem.Join(found.secrets, found.versions))
		}
		problems.CollectAt(d.Place.Position(), d.addChart(out))
	} else if isSound {
		problems.Collect(d.CheckValuesAreUsed(d.cluster.Rules))
		problems.Collect(d.checkTemplateValues(out.values))
		problems.CollectAt(d.Place.Position(), d.addKustomization(ctx, out))
	}
	d.upgrades, err = d.cluster.Upgrades(d.Component, d.options.Deployer)
	problems.Collect(err)
	d.warnings = append(d.warnings, d.firstEffects(out)...)
	if d.options.Gates && len(problems) == 0 {
		problems.Collect(d.addGate(out))
	}
	problems.Collect(d.makeFolders(out))
	d.noteOrigins(ctx, out)
	if d.sources = out.sources; d.needsFetch() || d.relocates() {
		d.unfetched = out
	}
	return problems.Err()
}

func (d *draft) fetch(ctx context.Context, client *fetch.Client) (err error) {
	out, from := d.unfetched, remote{client: client, pins: d.pins}
	if d.unfetched = nil; d.needsFetch() && d.Shape().IsChart() {
		var warnings []string
		warnings, err = d.fetchChart(ctx, from, out)
		d.warnings = append(d.warnings, warnings...)
	} else if d.needsFetch() {
		err = d.fetchKustomization(ctx, from, out)
	}
	if err == nil && d.options.Gates && d.needsFetch() {
		err = d.addGate(out)
	}
	if err == nil && d.relocates() {
		d.relocated, err = d.relocate(ctx, from, out)
		d.warnings = append(d.warnings, d.relocated.Warnings...)
	}
	if err == nil {
		return d.makeFolders(out)
	} else if !problem.Is(err) {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return problem.At(d.Place.Position(), err)
}

func (d *draft) makeFolders(from *content) (err error) {
	d.folders, d.folderNotes, err = localformat.Folders(from.Component)
	if len(d.folders) == 0 {
		d.folderNotes = append(d.folderNotes, d.Name+" renders no objects, so it has no folder")
	}
	for i, folder := range d.folders {
		if kept := d.options.Releases[folder.Name]; kept != "" && folder.Release == "" {
			if d.folders[i].Release = kept; folder.Name == d.Name && d.Shape().IsChart() {
				d.folderNotes = append(d.folderNotes, fmt.Sprintf("%s keeps the release name %s from the output folder; set releaseName to have it in any folder", d.Name, kept))
			}
		}
	}
	if d.cluster.Entry != nil {
		// The clusters of a site hold one copy of equal files.
		for _, folder := range d.folders {
			for name, file := range folder.Files {
				folder.Files[name], _ = d.memo.files.Do(file.Sum, func() (filetree.File, error) { return file, nil })
			}
		}
	}
	return problem.At(d.Place.At("name"), err)
}

// naming starts the message of each problem in err with the component's name.
func (c component) naming(err error) error {
	var problems problem.List
	problems.Collect(err)
	for i := range problems {
		problems[i].Message = c.Name + ": " + problems[i].Message
	}
	return problems.Err()
}

// rendering names the component for a render that is slow, or must be stopped.
func (c component) rendering(ctx context.Context) context.Context {
	if entry := c.cluster.Entry; entry != nil {
		return worker.For(ctx, c.Name+" of the cluster "+entry.Name)
	}
	return worker.For(ctx, c.Name)
}

// localDir returns the folder among the inputs that the component's path names.
func (c component) localDir() (input.Dir, error) {
	dir, err := c.cluster.Inputs.Dir(c.Path)
	return dir, problem.At(c.Place.At("path"), err)
}

// gitDir returns the folder in Git that the component's source, tag and path name.
func (c component) gitDir(ctx context.Context, from remote) (input.Dir, error) {
	checkout, err := from.client.Checkout(ctx, c.Source, c.Tag, from.pins)
	if err != nil {
		return input.Dir{}, err
	}
	dir := input.Dir{FS: checkout, Path: path.Clean(c.Path), Name: fmt.Sprintf("%s//%s?ref=%s", c.Source, c.Path, c.Tag)}
	if info, err := fs.Stat(checkout, dir.Path); err != nil || !info.IsDir() {
		return dir, problem.New(c.Place.At("path"), fmt.Sprintf("%s has no folder %s at %s", c.Source, dir.Path, c.Tag), "check path and tag; submodules are not fetched")
	}
	return dir, nil
}

// holds words what the component's main folder holds.
func (c component) holds() string {
	switch shape := c.Shape(); {
	case shape == recipe.ManifestsOnly:
		return "manifests"
	case !shape.IsChart():
		return "kustomization"
	case shape == recipe.LocalChart:
		return "local chart"
	case c.options.Vendor:
		return "vendored chart"
	}
	return "upstream chart"
}

func (d *draft) releaseNames() []string {
	names := []string{d.Name}
	if len(d.PreManifestFiles)+len(d.RawPreManifestFiles) > 0 || (len(d.folders) > 0 && d.folders[0].Name == d.Name+"-pre") {
		names = append(names, d.Name+"-pre")
	}
	if len(d.ManifestFiles)+len(d.RawManifestFiles) > 0 && d.Shape() != recipe.ManifestsOnly {
		names = append(names, d.Name+"-post")
	}
	for _, folder := range d.folders {
		if !slices.Contains(names, folder.Name) {
			names = append(names, folder.Name)
		}
	}
	return names
}
