package skew

import (
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// refuseEarlyCharts is for skew the other way round, in which a live release takes the new chart while it has the old values.
func refuseEarlyCharts(cluster build.Cluster, earlier deploy.Earlier, withNewValues map[string]localformat.Folder, live record.Checksums) error {
	var problems problem.List
	for _, dir := range earlier.ReadInPlace {
		if folder, isChanged := withNewValues[dir]; isChanged && hasNewChart(folder, path.Join(cluster.Plan.Dir, dir), live) {
			component, _ := cluster.Plan.Find(folder.Component) // each folder is a component's
			problems.Add(component.Place.Position(),
				component.Name+" gets a new chart and new values at once. Its live release reads "+dir+" at each commit, and would take the new chart with the old values",
				"first regenerate the bundle with the chart as it was, and let that be deployed; or pass --allow-skew to accept that for this run")
		}
	}
	return problems.Err()
}

// hasNewChart passes over dot-files, to which the bundle adds its rules.
func hasNewChart(folder localformat.Folder, dir string, live record.Checksums) bool {
	return slices.ContainsFunc(folder.Files.Paths(), func(name string) bool {
		return name != localformat.ValuesFile && path.Base(name)[0] != '.' && !slices.Equal(live[path.Join(dir, name)], []string{folder.Files[name].Sum})
	})
}
