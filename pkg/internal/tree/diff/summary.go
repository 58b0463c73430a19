package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// summarize returns the Applications in which an object or a chart's version changes, or for which the end of a hold may bring more.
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
		if change.Held {
			summary.Hold = Held
		}
		summary.objects = append(summary.objects, change.Object)
		if summary.Counts.add(change); change.Restarts {
			summary.Restarts = append(summary.Restarts, change.Object)
		} else if change.isOperated() {
			summary.Operated = append(summary.Operated, change.Object)
		}
	}
	for _, p := range pairs {
		place := placeOf(p.current)
		if charts := compareVersions(chartVersions(p.old), chartVersions(p.current)); slices.ContainsFunc(charts, Version.isOnBothSides) {
			summaryOf(place).Charts = charts
		}
		if hold := p.hold(); hold == ReleasedUnknown || (hold != "" && summaries[place] != nil) {
			summary := summaryOf(place)
			summary.Hold, summary.HeldSince, summary.hasHistory = hold, p.old.HeldSince, p.hasHistory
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

// imageVersions returns the tags and digests of a unit's images, as its objects write them, by repository.
func imageVersions(unit *model.Unit) map[string][]string {
	written := map[string]bool{}
	for _, object := range unit.Objects {
		for _, mention := range image.Finder(nil).In(object.Whole()) {
			if mention.Doubt == "" && object.IsApplied() {
				written[mention.Image] = true
			}
		}
	}
	versions := map[string][]string{}
	for _, reference := range slices.Sorted(maps.Keys(written)) {
		name, tag, digest := image.Split(reference)
		versions[name] = append(versions[name], cmp.Or(strings.Trim(tag+"@"+digest, "@"), "latest"))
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
