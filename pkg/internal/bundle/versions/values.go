package versions

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// upgrade is a step of a chart, with the values that the chart gets.
type upgrade struct {
	step
	values *values.Value
}

// compareCharts fetches each new chart, and warns of what in the user's input no longer fits it.
func compareCharts(ctx context.Context, client *fetch.Client, steps []step) ([]string, error) {
	var upgrades []upgrade
	for _, s := range steps {
		if s.Shape().IsChart() {
			final, _, err := s.cluster.Values(s.Component)
			if err != nil {
				return nil, err
			}
			upgrades = append(upgrades, upgrade{s, final})
		}
	}
	type likeness struct {
		origin
		name, from, to string
		values         [sha256.Size]byte
	}
	// The clusters of a site mostly have the same values.
	distinct := groupBy(upgrades, func(u upgrade) likeness {
		return likeness{u.origin(), u.Name, u.Pin().Version, u.to, yamldoc.Fingerprint(u.values.Node())}
	})
	found := make([][]string, len(distinct))
	errs := parallel.Limited(parallel.Downloads, len(distinct), func(i int) (err error) {
		found[i], err = distinct[i][0].compare(ctx, client)
		return err
	})
	var warnings []string
	for _, group := range groupBy(slices.Concat(found...), func(warning string) string { return warning }) {
		warnings = append(warnings, group[0])
	}
	return warnings, problem.Join(errs...)
}

func (u upgrade) chart(ctx context.Context, client *fetch.Client, version string) (files filetree.Tree, vocabulary helmchart.Vocabulary, err error) {
	if u.Shape() == recipe.RepositoryChart {
		files, err = client.Chart(ctx, fetch.Reference{Source: u.Source, Chart: u.ChartName(), Version: version}, nil)
	} else if checkout, failed := client.Checkout(ctx, u.Source, version, nil); failed != nil {
		err = failed
	} else {
		files, err = client.ChartIn(ctx, checkout, path.Clean(u.Path), nil)
	}
	if err == nil {
		vocabulary, err = helmchart.VocabularyOf(files)
	}
	return files, vocabulary, err
}

func (u upgrade) compare(ctx context.Context, client *fetch.Client) (warnings []string, err error) {
	files, next, err := u.chart(ctx, client, u.to)
	if err != nil {
		return nil, err
	}
	subject := u.Name + " " + u.to
	if metadata, err := helmchart.Metadata(files); err == nil && u.Shape() == recipe.GitChart && u.Version != "" &&
		helmchart.WithoutV(metadata.Version) != helmchart.WithoutV(u.Version) {
		warnings = append(warnings, fmt.Sprintf("%s: the chart of %s has version %s; change this too, or remove it", u.Place.At("version"), subject, metadata.Version))
	}
	rendered, renderErr := u.render(ctx, files, u.values)
	if violations, ok := errors.AsType[helmchart.SchemaError](renderErr); ok {
		for _, violation := range violations {
			warnings = append(warnings, fmt.Sprintf("the schema of %s refuses %s", subject, violation))
		}
	} else if renderErr != nil {
		warnings = append(warnings, fmt.Sprintf("%s does not render with your values, unless that depends on the cluster: %v", subject, renderErr))
	}
	rendersAlike := func(other *values.Value) bool {
		documents, err := u.render(ctx, files, other)
		return err == nil && slices.EqualFunc(documents, rendered, helmchart.Document.Equal)
	}
	// A render proves that a value is read, unless any key at all changes it, as with a checksum of the values.
	rendersTell := renderErr == nil && rendersAlike(u.values.With(values.Keys("aicrProbe"), values.String("probe", values.Origin{})))

	// A version that is gone from its source leaves only the new chart to go by.
	_, previous, gone := u.chart(ctx, client, u.Pin().Version)
	isLost := func(keys []string) bool {
		return (gone != nil || previous.Names(keys)) && !next.Names(keys) && !next.LeavesOpen(keys) &&
			(!rendersTell || rendersAlike(u.values.Without(values.Keys(keys...))))
	}
	for _, keys := range lostValues(u.values, nil, isLost) {
		at := u.values.Get(values.Keys(keys...)).Origin().At
		warnings = append(warnings, fmt.Sprintf("%s: %s no longer knows %s", at, subject, values.Keys(keys...)))
	}
	return warnings, nil
}

// lostValues returns the user's own values that are lost, or lie below one that is.
func lostValues(value *values.Value, above []string, isLost func(keys []string) bool) [][]string {
	var lost [][]string
	for key, field := range value.Fields() {
		keys := append(slices.Clip(above), key)
		if own := ownValues(field, keys); len(own) > 0 && isLost(keys) {
			lost = append(lost, own...)
		} else if len(own) > 0 {
			lost = append(lost, lostValues(field, keys, isLost)...)
		}
	}
	return lost
}

func ownValues(value *values.Value, keys []string) [][]string {
	if value.Len() == 0 && !value.Origin().Stock {
		return [][]string{keys}
	}
	var own [][]string
	for key, field := range value.Fields() {
		own = append(own, ownValues(field, append(slices.Clip(keys), key))...)
	}
	return own
}

func (u upgrade) render(ctx context.Context, files filetree.Tree, given *values.Value) ([]helmchart.Document, error) {
	release := helmchart.Release{Name: u.Release(), Namespace: u.Namespace}
	text, err := yamldoc.Encode("", given.Node())
	if err = errors.Join(err, yaml.Unmarshal(text, &release.Values)); err != nil {
		return nil, err
	}
	return helmchart.Render(ctx, files, release)
}
