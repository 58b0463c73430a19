package build

import (
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// readPins returns, by the folder of each selected cluster, the pins that what it fetches is held against.
func readPins(asked *plan.Plan, options Options) (map[string]*fetch.Pins, error) {
	var problems problem.List
	pins := map[string]*fetch.Pins{}
	history := &record.History{Records: options.Records}
	for _, cluster := range asked.Selected() {
		earlier, err := record.ReadEarlier(filepath.Join(options.OutputDir, cluster.Dir), options.Lenient)
		problems.Collect(err)
		switch {
		case options.UpdatePins:
			pins[cluster.Dir] = fetch.FreshPins()
		case earlier.PinsLost:
			pins[cluster.Dir] = fetch.LostPins()
		default:
			pins[cluster.Dir] = fetch.NewPins(earlier.Pins).WithHistory(history.Of(cluster.Dir))
		}
	}
	return pins, problems.Err()
}
