package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// UsesHelm4 reports whether charts are rendered by a Helm 4, which reads values in its own way.
func (r *Renderer) UsesHelm4(ctx context.Context) bool {
	is, _ := r.helm4.Do(r.options.HelmBinary, func() (bool, error) {
		return r.options.HelmBinary != "" && helmchart.IsHelm4(ctx, r.options.HelmBinary), nil
	})
	return is
}

func (r *Renderer) chart(ctx context.Context, request Request) (Result, error) {
	objects, err := r.template(ctx, request)
	if err != nil || !request.Twice {
		return Result{Objects: objects}, err
	}
	if helmchart.ReadsClock(request.content.chart) {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	again, err := r.template(ctx, request)
	for i := range min(len(objects), len(again)) {
		if objects[i].Digest != again[i].Digest {
			objects[i].Again = again[i].Outline
		}
	}
	return Result{Objects: objects}, err
}

// template returns what helm template prints, in its order.
func (r *Renderer) template(ctx context.Context, request Request) ([]Object, error) {
	asked := request.Release
	release := helmchart.Release{
		Name: asked.Name, Namespace: asked.Namespace, Values: request.content.values,
		KubeVersion: asked.KubeVersion, APIVersions: asked.APIVersions, SkipCRDs: asked.SkipCRDs, SkipSchema: asked.SkipSchema,
	}
	var err error
	var documents []helmchart.Document
	if r.options.HelmBinary != "" {
		documents, err = helmchart.RenderWith(ctx, r.options.HelmBinary, r.UsesHelm4(ctx), request.content.chart, release)
	} else {
		documents, err = helmchart.Render(ctx, request.content.chart, release)
	}
	if err != nil {
		return nil, err
	}
	parsed := make([][]Object, len(documents))
	errs := parallel.Each(len(documents), func(i int) (err error) {
		parsed[i], err = r.document(documents[i])
		return err
	})
	objects := slices.DeleteFunc(slices.Concat(parsed...), func(o Object) bool {
		return !strings.Contains(o.File, "/crds/") && apply.HasUnknownHelmHook(o.Annotations)
	})
	slices.SortStableFunc(objects, func(a, b Object) int { return apply.InstallRank(a.Kind) - apply.InstallRank(b.Kind) })
	return objects, errors.Join(errs...)
}

// document parses equal texts once, whichever chart and values they come from.
func (r *Renderer) document(document helmchart.Document) ([]Object, error) {
	parsed, err := r.documents.Do(filetree.Sum(document.Text), func() ([]*manifest.Outline, error) { return r.Parse("", document.Text) })
	if problems, ok := errors.AsType[problem.List](err); ok {
		return nil, fmt.Errorf("%s, line %d of a rendered document: %s", document.Source, problems[0].At.Line, problems[0].Message)
	}
	return from(parsed, document.Source), err
}
