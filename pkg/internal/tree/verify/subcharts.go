package verify

import (
	"errors"
	"path"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// checkSubcharts finds charts that hold another version of a subchart than they ask for.
func (v *verifier) checkSubcharts() {
	var known parallel.Memo[string, struct{}]
	for _, app := range v.tree.Apps {
		for _, chart := range app.Charts {
			_, err := known.Do(chart.Files.Digest(), func() (struct{}, error) { return struct{}{}, helmchart.CheckSubcharts(chart.Files) })
			problems, _ := errors.AsType[problem.List](err)
			file := ""
			if chart.Dir != "" {
				file = path.Join(chart.Dir, helmchart.MetadataFile)
			}
			for _, stale := range problems {
				v.report(Error, "stale-subchart", app, file, stale.Message, stale.Remedy)
			}
		}
	}
}
