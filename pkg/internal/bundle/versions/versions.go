// Package versions holds a plan's pins against what their sources have published, and moves them.
package versions

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// use is a component of a cluster, from a source that has versions.
type use struct {
	*plan.Component
	cluster *plan.Cluster
}

func usesIn(clusters []*plan.Cluster) []use {
	var uses []use
	for _, cluster := range clusters {
		for _, component := range cluster.Components {
			if component.Source != "" && component.Pin().Place.Node != nil {
				uses = append(uses, use{component, cluster})
			}
		}
	}
	return uses
}

// origin is a chart in a repository or registry or, without a chart, a Git repository.
type origin struct{ source, chart string }

func (u use) origin() origin {
	if u.Shape() == recipe.RepositoryChart {
		return origin{u.Source, u.ChartName()}
	}
	return origin{source: u.Source}
}

// spot identifies a scalar, however often its file was read.
type spot struct {
	file         string
	line, column int
}

func (u use) spot() spot {
	place := u.Pin().Place
	return spot{filepath.Clean(place.File), place.Node.Line, place.Node.Column}
}

// clusterNames returns none outside a site.
func clusterNames(uses []use) []string {
	var names []string
	for _, u := range uses {
		if u.cluster.Entry != nil {
			names = append(names, u.cluster.Entry.Name)
		}
	}
	return slices.Compact(names)
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		i, found := index[key(item)]
		if !found {
			i, index[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

type listing struct {
	versions []string
	err      error
}

// list asks each origin once. One that fails or is slow holds up no other source.
func list(ctx context.Context, client *fetch.Client, uses []use) map[origin]*listing {
	listings := map[origin]*listing{}
	var origins []origin
	for _, group := range groupBy(uses, use.origin) {
		listings[group[0].origin()], origins = &listing{}, append(origins, group[0].origin())
	}
	// The charts of one repository share its index, and would fill all the places while they wait for it.
	sources := groupBy(origins, func(o origin) string { return o.source })
	parallel.Limited(2*parallel.Downloads, len(sources), func(i int) error {
		parallel.Limited(parallel.Downloads, len(sources[i]), func(j int) error {
			o := sources[i][j]
			listings[o].versions, listings[o].err = client.Published(ctx, o.source, o.chart)
			return nil
		})
		return nil
	})
	return listings
}
