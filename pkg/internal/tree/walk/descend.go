package walk

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// descent is one walk on its way down.
type descent struct {
	*Walker
	checkout *Checkout
	seen     map[[2]string]*App
	// found counts the Applications among all objects rendered so far.
	found atomic.Int64
}

// descend renders roots and all that follows from them, breadth first. It
// returns the limit that the tree is past, if any.
func (d *descent) descend(ctx context.Context, roots []*App) error {
	// The limits are looked at after each batch.
	const batchSize = 256
	for queue := slices.Clone(roots); len(queue) > 0 && ctx.Err() == nil; {
		batch := queue[:min(len(queue), batchSize)]
		queue = queue[len(batch):]
		if d.renderAll(ctx, slices.DeleteFunc(slices.Clone(batch), d.skips)); d.found.Load() > maxApps {
			return tooManyApps()
		}
		for _, app := range batch {
			app.Children = discover(app, app.Objects, d.seen)
			for _, child := range app.Children {
				if err := checkDescent(child); err != nil {
					return err
				}
			}
			queue = append(queue, app.Children...)
		}
	}
	return nil
}

func (w *Walker) skips(app *App) bool {
	return app.DuplicateOf != nil || (w.options.Skip != nil && w.options.Skip(app))
}

func (d *descent) renderAll(ctx context.Context, apps []*App) {
	parallel.Limited(parallel.Downloads, len(apps), func(i int) error {
		switch app := apps[i]; {
		case ctx.Err() != nil || d.found.Load() > maxApps:
		case len(app.Sources()) > 0:
			app.Rendering = d.render(worker.For(ctx, app.Name), d.resolve(ctx, d.checkout, app))
			d.found.Add(countApps(app.Objects))
		case len(app.Errors) == 0:
			app.Errors = []error{errors.New("it has no source")}
		}
		return nil //nolint:nilerr // the walk looks at its context afterwards
	})
}
