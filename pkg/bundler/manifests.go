package bundler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/input"
	"github.com/aicr-bundler/aicr/pkg/internal/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/secrets"
	"github.com/aicr-bundler/aicr/pkg/internal/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addManifests reads the three lists of manifests. Without render, templates are only looked for.
func (p *part) addManifests(component *localformat.Component, final *values.Value, render bool) error {
	var problems problem.List
	read := func(field string, names []string, parse func(name string, text []byte) ([]manifest.Object, error)) (all []manifest.Object) {
		for i, name := range names {
			file, err := p.job.inputs.Read(name)
			if problems.CollectAt(p.Place.AtItem(field, i), err) {
				objects, err := parse(file.Name, file.Text)
				problems.Collect(err)
				problems.Collect(p.checkSecrets(objects, file))
				all = append(all, objects...)
			}
		}
		return all
	}
	usesChart := false
	asTemplate := func(name string, text []byte) ([]manifest.Object, error) {
		usesChart = usesChart || bytes.Contains(text, []byte(".Chart"))
		if !render {
			return nil, nil
		}
		return manifest.Render(name, text, manifest.Context{Component: p.Name, Namespace: p.Namespace, Chart: p.Chart, Version: p.Version, Values: final})
	}
	component.Pre = read("preManifestFiles", p.PreManifestFiles, asTemplate)
	objects := slices.Concat(read("manifestFiles", p.ManifestFiles, asTemplate), read("rawManifestFiles", p.RawManifestFiles, manifest.Parse))
	if p.Shape() == recipe.ManifestsOnly {
		component.Objects = objects
		// Taken for manifests only, a chart that lacks its source would be pruned from the cluster.
		if p.Chart+p.Version != "" && !usesChart && yamldoc.Lookup(p.Place.Node, "source") == nil {
			problems.Add(p.Place.Position(), p.Name+" has a chart or a version, but no source",
				`set source, or pass --data with a registry that gives one; for manifests only, write source: ""`)
		}
	} else {
		component.Post = objects
	}
	return problems.Err()
}

// checkSecrets also looks at the objects' file, since its comments go into the bundle too.
func (p *part) checkSecrets(objects []manifest.Object, file input.File) error {
	if p.AllowSecrets {
		return nil
	}
	var problems problem.List
	for _, object := range objects {
		problems.Collect(secrets.CheckDocument(object.Place))
	}
	if len(problems) == 0 {
		return secrets.CheckText(file.Name, file.Text)
	}
	return problems.Err()
}

// addKustomization builds the component's kustomization, if it has one.
func (p *part) addKustomization(ctx context.Context, component *localformat.Component, mayFetch bool) error {
	var options kustomize.Options
	var problems problem.List
	for i, name := range p.Patches {
		file, err := p.job.inputs.Read(name)
		if problems.CollectAt(p.Place.AtItem("patches", i), err) {
			patches, err := manifest.ParseLeniently(file.Name, file.Text)
			if problems.Collect(err) && len(patches) > 0 {
				options.Patches = append(options.Patches, string(file.Text))
			}
		}
	}
	if shape := p.Shape(); len(problems) > 0 || shape == recipe.ManifestsOnly || (shape == recipe.GitKustomization && !mayFetch) {
		return problems.Err()
	}
	dir, err := p.folder(ctx)
	if err != nil {
		return err
	}
	built, err := kustomize.Build(dir.FS, dir.Path, options)
	if remote, ok := errors.AsType[*kustomize.RemoteError](err); ok {
		return problem.New(p.Place.At("path"), remote.Error(), "copy it into the tree, or make it a component with a source and a tag, so that it is pinned")
	} else if err != nil {
		problems.CollectAt(p.Place.At("path"), problem.Remedied(err, "mend it so that kustomize build "+dir.Name+" works; plugins and helmCharts are off"))
		return problems.Err()
	}
	if dir.Label != "" {
		p.job.inputs.Record(dir.Label+"/", built.Read.Digest())
	}
	component.Objects, err = manifest.Parse(dir.Name+" (as built)", built.YAML)
	return problem.Join(err, p.checkSecrets(component.Objects, input.File{}))
}

// folder returns the folder that the component's path names, in Git or among the inputs.
func (p *part) folder(ctx context.Context) (input.Dir, error) {
	var problems problem.List
	if p.Source == "" {
		dir, err := p.job.inputs.Dir(p.Path)
		problems.CollectAt(p.Place.At("path"), err)
		return dir, problems.Err()
	}
	checkout, err := p.job.run.fetcher.Checkout(ctx, p.Source, p.Tag, p.job.pins)
	if err != nil {
		return input.Dir{}, err
	}
	dir := input.Dir{FS: checkout, Path: path.Clean(p.Path), Name: fmt.Sprintf("%s//%s?ref=%s", p.Source, p.Path, p.Tag)}
	if info, err := fs.Stat(checkout, dir.Path); err != nil || !info.IsDir() {
		problems.Add(p.Place.At("path"), fmt.Sprintf("%s has no folder %s at %s", p.Source, dir.Path, p.Tag), "check path and tag; submodules are not fetched")
	}
	return dir, problems.Err()
}
