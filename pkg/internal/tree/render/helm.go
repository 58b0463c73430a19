package render

import (
	"cmp"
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
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Helm returns the built-in Helm that renders charts or, with a program, reads the values for it.
func (r *Renderer) Helm(ctx context.Context) helmchart.Helm {
	if r.options.HelmBinary == "" {
		return cmp.Or(r.options.Helm, helmchart.Helm3)
	}
	helm, _ := r.programs.Do(r.options.HelmBinary, func() (helmchart.Helm, error) { return helmchart.HelmOf(ctx, r.options.HelmBinary), nil })
	return helm
}

// ComparesHelms reports whether a second render may be Helm 4's. Only a user of the built-in Helm 3 has that upgrade ahead.
func (r *Renderer) ComparesHelms() bool {
	return r.options.Twice && r.options.HelmBinary == "" && r.options.Helm != helmchart.Helm4
}

func (r *Renderer) chart(ctx context.Context, key string, request Request) (Result, error) {
	if result, isRecalled := r.recall(key, nil); isRecalled {
		return result, nil
	}
	own := func() Attempt { return r.template(ctx, request, request.Helm, request.content.values) }
	first := own()
	if first.Err == nil && request.Twice && r.chanceIn(request).ReadsClock {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	var result Result
	if request.Helm4Values != "" && !errors.Is(first.Err, worker.ErrStopped) {
		result.Helm4 = compare(&first, own, func() Attempt {
			if err := request.content.helm4Err; err != nil {
				return Attempt{Err: err}
			}
			return r.template(ctx, request, helmchart.Helm4, request.content.helm4Values)
		})
	} else if request.Twice && first.Err == nil {
		first.Mark(own())
	}
	result.Objects, result.Dropped = first.Objects, first.Dropped
	if first.Err == nil && r.options.Store != nil && r.isRepeatable(request, first) {
		r.remember(key, result)
	}
	return result, first.Err
}

// template returns what helm template prints, in its order.
func (r *Renderer) template(ctx context.Context, request Request, helm helmchart.Helm, values map[string]any) Attempt {
	asked := request.Release
	release := helmchart.Release{
		Name: asked.Name, Namespace: asked.Namespace, Values: values, Helm: helm,
		KubeVersion: asked.KubeVersion, APIVersions: asked.APIVersions, SkipCRDs: asked.SkipCRDs, SkipSchema: asked.SkipSchema,
	}
	var err error
	var output helmchart.Output
	if r.options.HelmBinary != "" {
		output.Documents, err = helmchart.RenderWith(ctx, r.options.HelmBinary, request.content.chart, release)
	} else {
		output, err = helmchart.RenderWatched(ctx, request.content.chart, release)
	}
	if err != nil {
		return Attempt{Err: err}
	}
	parsed := make([][]Object, len(output.Documents))
	errs := parallel.Each(len(output.Documents), func(i int) (err error) {
		parsed[i], err = r.document(output.Documents[i])
		return err
	})
	attempt := Attempt{Err: errors.Join(errs...), hasDrawn: output.HasDrawn}
	for _, o := range slices.Concat(parsed...) {
		if !strings.Contains(o.File, "/crds/") && apply.HasUnknownHelmHook(o.Annotations) {
			attempt.Dropped = append(attempt.Dropped, o)
		} else {
			attempt.Objects = append(attempt.Objects, o)
		}
	}
	slices.SortStableFunc(attempt.Objects, func(a, b Object) int { return helm.Rank(a.Kind) - helm.Rank(b.Kind) })
	return attempt
}

// document parses equal texts once, whichever chart and values they come from.
func (r *Renderer) document(document helmchart.Document) ([]Object, error) {
	parsed, err := r.documents.Do(filetree.Sum(document.Text), func() ([]*manifest.Outline, error) { return r.Parse("", document.Text) })
	if problems, ok := errors.AsType[problem.List](err); ok {
		return nil, fmt.Errorf("%s, line %d of a rendered document: %s", document.Source, problems[0].At.Line, problems[0].Message)
	}
	return from(parsed, document.Source), err
}
