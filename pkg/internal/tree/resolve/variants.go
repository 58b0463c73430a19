package resolve

import (
	"cmp"
	"context"
	"errors"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// variant picks one of a chart's renders. Where the Helms agree, helm4 is nil.
type variant func(first render.Attempt, helm4 *render.Comparison) render.Attempt

func firstRender(first render.Attempt, _ *render.Comparison) render.Attempt { return first }

func secondRender(first render.Attempt, _ *render.Comparison) (second render.Attempt) {
	for _, object := range first.Objects {
		second.Objects = append(second.Objects, render.Object{Outline: cmp.Or(object.Again, object.Outline), File: object.File})
	}
	return second
}

func helm4Render(first render.Attempt, helm4 *render.Comparison) render.Attempt {
	if helm4 == nil {
		return first
	}
	return helm4.Attempt
}

// render builds the kustomization. Where the Helms differ on one of its charts, a patch may undo
// or spread that, so it is built from each of the renders, and those builds are compared.
func (k kustomizeInput) render(ctx context.Context, renderer *render.Renderer, known Facts) Outcome {
	out := k.build(ctx, renderer, known, firstRender)
	if len(out.Helm4) > 0 {
		first := attemptOf(out)
		first.Mark(attemptOf(k.build(ctx, renderer, known, secondRender)))
		out.Helm4 = render.Differences(first, attemptOf(k.build(ctx, renderer, known, helm4Render)))
	}
	return out
}

func attemptOf(out Outcome) render.Attempt {
	attempt := render.Attempt{Err: errors.Join(out.Errors...)}
	for _, object := range out.Objects {
		attempt.Objects = append(attempt.Objects, render.Object{Outline: object.Outline, File: object.File})
	}
	return attempt
}
