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
	return withSources(options, func(asked *plan.Plan, fetcher *fetch.Client) ([]Pinned, error) {
		return versions.Outdated(ctx, asked, fetcher)
	})
}

// Update changes versions in the files that pin them. If Clusters names some of a site, no other moves.
func Update(ctx context.Context, options Options, goal Goal) (*Updated, error) {
	ctx = worker.WithTimeout(ctx, options.RenderTimeout, options.Fetch.Progress)
	return withSources(options, func(asked *plan.Plan, fetcher *fetch.Client) (*Updated, error) {
		return versions.Update(ctx, asked, fetcher, goal, len(options.Clusters) > 0)
	})
}

// withSources calls use if the input is sound.
func withSources[T any](options Options, use func(*plan.Plan, *fetch.Client) (T, error)) (none T, err error) {
	fetcher := fetch.New(options.Fetch)
	asked, planErr := plan.Load(options.request())
	err = badInput(fetch.Check(options.Fetch), options.checkInput(), planErr)
	defer fetcher.Close()
	defer asked.Close()
	if err != nil {
		return none, err
	}
	return use(asked, fetcher)
}
