package versions

import (
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// withSources calls use if the input is sound.
func withSources[T any](request plan.Request, sources fetch.Options, use func(*plan.Plan, *fetch.Client) (T, error)) (none T, err error) {
	asked, planErr := plan.Load(request)
	defer asked.Close() //nolint:staticcheck // there is a plan even beside an error
	if err := problem.All(fetch.Check(sources), request.Check(), planErr); err != nil {
		return none, err
	}
	client := fetch.New(sources)
	defer client.Close()
	return use(asked, client)
}
