package build

import (
	"cmp"
	"context"
	"errors"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addKustomization reads the patches, and builds a kustomization that is local.
func (c component) addKustomization(ctx context.Context, out *content) error {
	var problems problem.List
	for i, name := range c.Patches {
		file, err := c.cluster.Inputs.Read(name)
		if problems.CollectAt(c.Place.AtItem("patches", i), err) {
			out.sources = append(out.sources, source{name: file.Name})
			patches, err := manifest.ParseLeniently(file.Name, file.Text)
			err = cmp.Or(yamldoc.CheckInvisible(file.Name, file.Text), err, checkVersionsIn(file.Name, file.Text))
			if problems.Collect(err) && len(patches) > 0 {
				out.patches = append(out.patches, string(file.Text))
			}
		}
	}
	if len(problems) > 0 || c.Shape() != recipe.LocalKustomization {
		return problems.Err()
	}
	dir, err := c.localDir()
	if err != nil {
		return err
	}
	return c.buildKustomization(ctx, dir, out)
}

func (c component) fetchKustomization(ctx context.Context, from remote, out *content) error {
	dir, err := c.gitDir(ctx, from)
	if err != nil {
		return err
	}
	return c.buildKustomization(ctx, dir, out)
}

func (c component) buildKustomization(ctx context.Context, dir input.Dir, out *content) error {
	built, err := kustomize.Build(c.rendering(ctx), dir.FS, dir.Path, kustomize.Options{Patches: out.patches})
	if base, ok := errors.AsType[*kustomize.RemoteError](err); ok {
		return problem.New(c.Place.At("path"), base.Error(), "copy it into the tree, or make it a component with a source and a tag, so that aicr records its digest")
	} else if err != nil {
		return problem.At(c.Place.At("path"), problem.Remedied(err, "mend it so that kustomize build "+dir.Name+" works; plugins and helmCharts are off"))
	}
	var problems problem.List
	if dir.Label != "" {
		c.cluster.Inputs.Record(dir.Label+"/", built.Read.Digest())
		for _, name := range built.Read.Paths() {
			out.sources = append(out.sources, source{name: dir.NameOf(name)})
			problems.Collect(checkVersionsIn(dir.NameOf(name), built.Read[name].Data))
		}
	}
	out.Objects, err = manifest.Parse(dir.Name+" (as built)", built.YAML)
	return problem.Join(err, problems.Err(), c.checkSecrets(out.Objects, input.File{}))
}
