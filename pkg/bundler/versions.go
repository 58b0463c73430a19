package bundler

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/versions"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

type (
	// Pinned is a component's version, beside what its source has that is newer.
	Pinned = versions.Pinned
	// Goal says which components to move, and where.
	Goal = versions.Goal
	// Updated says what Update did.
	Updated = versions.Updated
	// Move is a pin that changed.
	Move = versions.Move
)

// Outdated lists the versions that the input pins. For bad input the list is
// nil; if sources fail, their error comes beside the whole list.
func Outdated(ctx context.Context, options Options) ([]Pinned, error) {
	fetcher, fetchErr := fetch.New(options.Fetch)
	defer fetcher.Close()
	asked, planErr := plan.Load(options.request())
	defer asked.Close()
	if err := badInput(fetchErr, options.checkInput(), planErr); err != nil {
		return nil, err
	}
	return versions.Outdated(ctx, asked, fetcher)
}

// Update changes versions in the files that pin them. If Clusters names some of a site, no other moves.
func Update(ctx context.Context, options Options, goal Goal) (*Updated, error) {
	fetcher, fetchErr := fetch.New(options.Fetch)
	defer fetcher.Close()
	asked, planErr := plan.Load(options.request())
	defer asked.Close()
	if err := badInput(fetchErr, options.checkInput(), planErr); err != nil {
		return nil, err
	}
	return versions.Update(worker.WithTimeout(ctx, options.RenderTimeout, options.Fetch.Progress), asked, fetcher, goal, len(options.Clusters) > 0)
}
