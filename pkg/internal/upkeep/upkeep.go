// Package upkeep conducts the commands that take a bundle's input and write no bundle: outdated and update.
package upkeep

import (
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/versions"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Input is a recipe or a site, with the flags that decide its components' versions and values.
type Input struct {
	plan.Request
	// Output is the folder of its bundle, which has the commits of the data that comes from Git. It may be empty.
	Output string
	// Settings are those that came from a settings file.
	Settings settings.Taken
}

type (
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
		return versions.Outdated(ctx, asked, input.catalogues(ctx, fetcher), fetcher)
	})
}

// Update changes versions in the files that pin them. If the input names some clusters of a site, no other moves.
func Update(ctx context.Context, input Input, sources fetch.Options, goal Goal) (*versions.Updated, error) {
	return withSources(ctx, input, sources, func(asked *plan.Plan, fetcher *fetch.Client) (*versions.Updated, error) {
		return versions.Update(ctx, asked, input.catalogues(ctx, fetcher), fetcher, goal, len(input.Clusters) > 0)
	})
}

// withSources calls use if the input is sound.
func withSources[T any](ctx context.Context, input Input, sources fetch.Options, use func(*plan.Plan, *fetch.Client) (T, error)) (none T, err error) {
	fetcher := fetch.New(sources)
	defer fetcher.Close()
	asked, err := input.load(ctx, fetcher, fetch.Check(sources))
	if err != nil {
		return none, err
	}
	defer asked.Close()
	return use(asked, fetcher)
}

// load returns no plan beside an error. It reports that of the flags with its own.
func (in Input) load(ctx context.Context, fetcher *fetch.Client, flagsErr error) (*plan.Plan, error) {
	if flagsErr != nil && in.HasGitData() {
		return nil, flagsErr
	}
	request, err := in.Fetched(ctx, fetcher, in.Output)
	if err != nil {
		return nil, err
	}
	asked, planErr := plan.Load(request)
	if err := problem.All(flagsErr, in.Check(), asked.Withhold(ctx, planErr)); err != nil {
		asked.Close()
		return nil, err
	}
	return asked, nil
}

func (in Input) catalogues(ctx context.Context, fetcher *fetch.Client) (all []versions.Catalogue) {
	for i, layer := range in.DataDirs {
		if !catalogue.IsGit(layer) {
			continue
		}
		all = append(all, versions.Catalogue{Name: versions.NameCatalogue(len(all) + 1), Layer: layer, At: in.Settings.PlaceOf("data", layer), Load: func(other string) (*plan.Plan, error) {
			moved := in
			moved.DataDirs = slices.Replace(slices.Clone(in.DataDirs), i, i+1, other)
			return moved.load(ctx, fetcher, nil)
		}})
	}
	return all
}
