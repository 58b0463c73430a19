package versions

import (
	"context"
	"errors"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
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
	// Verdicts has what the catalogue's upgrade records say of each of those.
	Verdicts map[string]upgrades.Verdict `json:"verdicts,omitempty"`
	File     string                      `json:"file"`
	Line     int                         `json:"line"`
	// NotChecked says why nothing is known: the pin is no version, or the source failed.
	NotChecked string `json:"notChecked,omitempty"`
}

// Outdated lists the pins of the enabled components. The error is that of the
// sources that failed, and comes beside the whole list.
func Outdated(ctx context.Context, asked *plan.Plan, catalogues []Catalogue, client *fetch.Client) ([]Pinned, error) {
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
	for _, c := range catalogues {
		pinned, err := c.outdated(ctx, client)
		pins, failures = append(pins, pinned), append(failures, err)
	}
	for _, component := range groupBy(uses, func(u use) string { return u.Name }) {
		for _, group := range groupBy(component, func(u use) line { return line{u.origin(), u.spot()} }) {
			u := group[0]
			pinned := Pinned{
				Component: u.Name, Clusters: clusterNames(group), Source: address.Redact(u.Source), Chart: u.origin().chart,
				Version: u.Pin().Version, File: asked.Short(u.spot().file), Line: u.spot().line,
			}
			if err := pinned.compare(listings[u.origin()]); !slices.Contains(failures, err) {
				failures = append(failures, err)
			}
			var err error
			if pinned.Verdicts, err = u.verdicts(pinned.Newer); err != nil {
				return nil, err
			}
			pins = append(pins, pinned)
		}
	}
	return pins, errors.Join(failures...)
}

// compare holds the version against what its source has, and returns the source's failure if that matters.
func (p *Pinned) compare(found *listing) error {
	if _, isVersion := parse(p.Version); !isVersion {
		p.NotChecked = "the tag is not a version number"
		return nil
	} else if found.err != nil {
		p.NotChecked, _ = problem.Split(found.err)
	}
	p.Newer, _ = newerThan(p.Version, found.versions)
	return found.err
}

// IsOld reports whether the source has a newer version.
func (p Pinned) IsOld() bool { return p.Newer != Newer{} }
