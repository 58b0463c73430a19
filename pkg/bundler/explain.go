package bundler

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Layer is a step that changed a value.
type Layer struct {
	// Name is the kind of step, and Origin its file and line or its flag.
	Name, Origin string
	// Value is the value after the step, as YAML; it is empty if the step removed it.
	Value string
	// Withheld is true, and Value empty, if the value may come from a file that Git ignores, and the recipe or site is committed.
	Withheld bool
}

// Explanation says how a value came about.
type Explanation struct {
	// Layers are those that set it, from the weakest to the one that won.
	Layers []Layer
	// Disabled is true if the bundle leaves the component out.
	Disabled bool
}

// Explain follows the value at target, which is component:path. It reads only
// the options that bear on values; for a site, Clusters must name one cluster.
// With image mirrors it fetches and renders the component's chart.
func Explain(options Options, target string) (*Explanation, error) {
	return ExplainContext(context.Background(), options, target)
}

// ExplainContext is Explain under a context.
func ExplainContext(ctx context.Context, options Options, target string) (*Explanation, error) {
	fetcher := fetch.New(options.Fetch)
	defer fetcher.Close()
	asked, planErr, err := options.load(ctx, fetcher, options.OutputDir)
	if err != nil {
		return nil, err
	}
	defer asked.Close()
	ctx, release := worker.Together(worker.WithTimeout(ctx, options.RenderTimeout, options.Fetch.Progress))
	defer release()
	inputErr := problem.All(options.request().Check(), fetch.Check(options.Fetch), asked.Withhold(ctx, planErr))
	var images plan.LastLayer
	if inputErr == nil { // bad input fetches nothing
		images = build.ImageLayer(ctx, fetcher)
	}
	changes, isEnabled, err := asked.Explain(ctx, target, images)
	if err != nil && !problem.Is(err) {
		return nil, err
	}
	if err := problem.All(inputErr, err); err != nil {
		return nil, err
	}
	explanation := &Explanation{Disabled: !isEnabled}
	for _, change := range changes {
		explanation.Layers = append(explanation.Layers, Layer(change))
	}
	return explanation, nil
}
