// Package upkeep conducts the commands that take a bundle's input and write no bundle: outdated and update.
package upkeep

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/versions"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

type (
	// Input is a recipe or a site, with the flags that decide its components' versions and values.
	Input = plan.Request
	// Pinned is a component's version, beside what its source has that is newer.
	Pinned = versions.Pinned
	// Goal says which components to move, and where.
	Goal = versions.Goal
	// Move is a pin that changed.
	Move = versions.Move
)

// Outdated lists the versions that the input pins. For bad input the list is
// nil; if sources fail, their error comes beside the whole list.
func Outdated(ctx context.Context, input Input, sources fetch.Options) ([]Pinned, error) {
	return withSources(ctx, input, sources, func(asked *plan.Plan, fetcher *fetch.Client) ([]Pinned, error) {
		return versions.Outdated(ctx, asked, fetcher)
	})
}

// Update changes versions in the files that pin them. If the input names some clusters of a site, no other moves.
func Update(ctx context.Context, input Input, sources fetch.Options, goal Goal) (*versions.Updated, error) {
	return withSources(ctx, input, sources, func(asked *plan.Plan, fetcher *fetch.Client) (*versions.Updated, error) {
		return versions.Update(ctx, asked, fetcher, goal, len(input.Clusters) > 0)
	})
}

// withSources calls use if the input is sound.
func withSources[T any](ctx context.Context, input Input, sources fetch.Options, use func(*plan.Plan, *fetch.Client) (T, error)) (none T, err error) {
	asked, planErr := plan.Load(input)
	defer asked.Close() //nolint:staticcheck // there is a plan even beside an error
	if err := problem.All(fetch.Check(sources), input.Check(), asked.Withhold(ctx, planErr)); err != nil {
		return none, err
	}
	fetcher := fetch.New(sources)
	defer fetcher.Close()
	return use(asked, fetcher)
}
