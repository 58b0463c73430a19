package bundler

import (
	"context"
	"errors"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addKustomization reads the patches, and builds a kustomization that is local.
func (p *part) addKustomization(ctx context.Context, d *draft) error {
	var problems problem.List
	for i, name := range p.Patches {
		file, err := p.job.inputs.Read(name)
		if problems.CollectAt(p.Place.AtItem("patches", i), err) {
			patches, err := manifest.ParseLeniently(file.Name, file.Text)
			if problems.Collect(err) && len(patches) > 0 {
				d.patches = append(d.patches, string(file.Text))
			}
		}
	}
	if len(problems) > 0 || p.Shape() != recipe.LocalKustomization {
		return problems.Err()
	}
	return p.buildKustomization(ctx, d)
}

func (p *part) buildKustomization(ctx context.Context, d *draft) error {
	dir, err := p.folder(ctx)
	if err != nil {
		return err
	}
	built, err := kustomize.Build(dir.FS, dir.Path, kustomize.Options{Patches: d.patches})
	if remote, ok := errors.AsType[*kustomize.RemoteError](err); ok {
		return problem.New(p.Place.At("path"), remote.Error(), "copy it into the tree, or make it a component with a source and a tag, so that it is pinned")
	} else if err != nil {
		return problem.At(p.Place.At("path"), problem.Remedied(err, "mend it so that kustomize build "+dir.Name+" works; plugins and helmCharts are off"))
	}
	if dir.Label != "" {
		p.job.inputs.Record(dir.Label+"/", built.Read.Digest())
	}
	d.Objects, err = manifest.Parse(dir.Name+" (as built)", built.YAML)
	return problem.Join(err, p.checkSecrets(d.Objects, input.File{}))
}
