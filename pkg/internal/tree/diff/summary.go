package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/images"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// summarize returns the Applications in which an object or a chart's version changes.
func summarize(changes []Change, pairs []pair) []Application {
	summaries := map[Place]*Application{}
	summaryOf := func(place Place) *Application {
		if summaries[place] == nil {
			summaries[place] = &Application{Place: place}
		}
		return summaries[place]
	}
	for _, change := range changes {
		summary := summaryOf(change.Place)
		summary.objects = append(summary.objects, change.Object)
		if summary.Counts.add(change); change.Restarts {
			summary.Restarts = append(summary.Restarts, change.Object)
		}
	}
	for _, p := range pairs {
		place := placeOf(p.current)
		if charts := compareVersions(chartVersions(p.old), chartVersions(p.current)); slices.ContainsFunc(charts, Version.isOnBothSides) {
			summaryOf(place).Charts = charts
		}
		if summary := summaries[place]; summary != nil {
			summary.Images = compareVersions(imageVersions(p.old), imageVersions(p.current))
		}
	}
	applications := []Application{}
	for _, place := range slices.SortedFunc(maps.Keys(summaries), comparePlaces) {
		applications = append(applications, *summaries[place])
	}
	return applications
}

func (v Version) isOnBothSides() bool { return v.From != "" && v.To != "" }

// imageVersions returns the tags and digests of an Application's images by repository.
func imageVersions(app *walk.App) map[string][]string {
	versions := map[string][]string{}
	for _, written := range images.Written(app) {
		name, version := written, "latest"
		lastPart := strings.LastIndex(name, "/") + 1
		if i := strings.IndexAny(name[lastPart:], ":@"); i >= 0 {
			name, version = name[:lastPart+i], name[lastPart+i+1:]
		}
		versions[name] = append(versions[name], version)
	}
	return versions
}

func compareVersions(old, current map[string][]string) []Version {
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	var versions []Version
	for _, name := range slices.Compact(names) {
		if !slices.Equal(old[name], current[name]) {
			versions = append(versions, Version{Name: name, From: strings.Join(old[name], ", "), To: strings.Join(current[name], ", ")})
		}
	}
	return versions
}
