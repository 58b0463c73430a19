package versions

import (
	"context"
	"errors"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Pinned is a component's version, beside what its source has that is newer.
type Pinned struct {
	Component string `json:"component"`
	// Clusters are those of a site that take the version from this line.
	Clusters []string `json:"clusters,omitempty"`
	Source   string   `json:"source"`
	// Chart is empty for a Git repository.
	Chart   string `json:"chart,omitempty"`
	Version string `json:"version"`
	Newer
	File string `json:"file"`
	Line int    `json:"line"`
	// NotChecked says why nothing is known: the pin is no version, or the source failed.
	NotChecked string `json:"notChecked,omitempty"`
}

// Outdated lists the pins of the enabled components. The error is that of the
// sources that failed, and comes beside the whole list.
func Outdated(ctx context.Context, asked *plan.Plan, client *fetch.Client) ([]Pinned, error) {
	uses := slices.DeleteFunc(usesIn(asked.Selected()), func(u use) bool { return !u.Enabled })
	listings := list(ctx, client, slices.DeleteFunc(slices.Clone(uses), func(u use) bool {
		_, isVersion := parse(u.Pin().Version)
		return !isVersion
	}))
	type line struct {
		origin
		spot
	}
	pins := []Pinned{}
	var failures []error
	for _, component := range groupBy(uses, func(u use) string { return u.Name }) {
		for _, group := range groupBy(component, func(u use) line { return line{u.origin(), u.spot()} }) {
			u := group[0]
			pinned := Pinned{
				Component: u.Name, Clusters: clusterNames(group), Source: address.Redact(u.Source), Chart: u.origin().chart,
				Version: u.Pin().Version, File: u.spot().file, Line: u.spot().line,
			}
			if _, isVersion := parse(pinned.Version); !isVersion {
				pinned.NotChecked = "the pin is not a version"
			} else if found := listings[u.origin()]; found.err == nil {
				pinned.Newer, _ = newerThan(pinned.Version, found.versions)
			} else if pinned.NotChecked, _ = problem.Split(found.err); !slices.Contains(failures, found.err) {
				failures = append(failures, found.err)
			}
			pins = append(pins, pinned)
		}
	}
	return pins, errors.Join(failures...)
}

// IsOld reports whether the source has a newer version.
func (p Pinned) IsOld() bool { return p.Newer != Newer{} }
