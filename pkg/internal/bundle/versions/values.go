package versions

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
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
	// private are the files of the values that no message may quote.
	private map[string]bool
	isUsers func(values.Origin) bool
}

// misfit is something in the user's input that does not fit a new chart.
type misfit struct {
	problem.Problem
	// isLoss is set if the chart would ignore or refuse values that are in effect now.
	isLoss bool
}

// compareCharts fetches each new chart, and holds the user's input against it.
func compareCharts(ctx context.Context, asked *plan.Plan, client *fetch.Client, steps []step) ([]misfit, error) {
	var upgrades []upgrade
	for _, s := range steps {
		if s.Shape().IsChart() {
			final, private, err := asked.ValuesOf(ctx, s.cluster, s.Component)
			if err != nil {
				return nil, err
			}
			upgrades = append(upgrades, upgrade{s, final, private, asked.IsUsers})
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
	found := make([][]misfit, len(distinct))
	errs := parallel.Limited(parallel.Downloads, len(distinct), func(i int) (err error) {
		found[i], err = distinct[i][0].compare(ctx, client)
		return err
	})
	var misfits []misfit
	for _, group := range groupBy(slices.Concat(found...), func(m misfit) misfit { return m }) {
		misfits = append(misfits, group[0])
	}
	return misfits, problem.Join(errs...)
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

func (u upgrade) compare(ctx context.Context, client *fetch.Client) (misfits []misfit, err error) {
	files, next, err := u.chart(ctx, client, u.to)
	if err != nil {
		return nil, err
	}
	// A version that is gone from its source leaves only the new chart to go by.
	oldFiles, previous, gone := u.chart(ctx, client, u.Pin().Version)
	subject := u.Name + " " + u.to
	add := func(isLoss bool, at problem.Position, format string, args ...any) {
		remedy := fmt.Sprintf("stay below that version, or take it with aicr update %s --to %s, and change your values as its release notes say", u.Name, u.to)
		misfits = append(misfits, misfit{problem.Problem{At: at, Message: fmt.Sprintf(format, args...), Remedy: remedy}, isLoss})
	}
	if metadata, err := helmchart.Metadata(files); err == nil && u.Shape() == recipe.GitChart && u.Version != "" &&
		helmchart.WithoutV(metadata.Version) != helmchart.WithoutV(u.Version) {
		add(false, u.Place.At("version"), "the chart of %s has version %s; change this too, or remove it", subject, metadata.Version)
	}
	rendered, renderErr := u.render(ctx, files, u.values)
	if violations, ok := errors.AsType[helmchart.SchemaError](renderErr); ok {
		for _, violation := range violations {
			add(true, problem.Position{}, "the schema of %s refuses %s", subject, quote(len(u.private) > 0, violation.String()))
		}
	} else if renderErr != nil {
		// A chart that did not render before either most likely needs a cluster.
		_, oldErr := u.render(ctx, oldFiles, u.values)
		add(gone != nil || oldErr == nil, problem.Position{}, "%s does not render with your values, unless that depends on the cluster: %v", subject, quote(len(u.private) > 0, renderErr.Error()))
	}
	rendersAlike := func(other *values.Value) bool {
		documents, err := u.render(ctx, files, other)
		return err == nil && slices.EqualFunc(documents, rendered, helmchart.Document.Equal)
	}
	// A render proves that a value is read, unless any key at all changes it, as with a checksum of the values.
	rendersTell := renderErr == nil && rendersAlike(u.values.With(values.Keys("aicrProbe"), values.String("probe", values.Origin{})))

	isLost := func(keys []string) bool {
		return (gone != nil || previous.Names(keys)) && !next.Names(keys) && !next.LeavesOpen(keys) &&
			(!rendersTell || rendersAlike(u.values.Without(values.Keys(keys...))))
	}
	for _, keys := range u.lostValues(u.values, nil, isLost) {
		at := u.values.Get(values.Keys(keys...)).Origin().At
		add(true, at, "%s no longer knows %s", subject, quote(u.private[at.File], values.Keys(keys...).String()))
	}
	return misfits, nil
}

func quote(isPrivate bool, text string) string {
	if isPrivate {
		return "(withheld, since it may come from a file that Git ignores)"
	}
	return text
}

// lostValues returns the user's own values that are lost, or lie below one that is.
func (u upgrade) lostValues(value *values.Value, above []string, isLost func(keys []string) bool) [][]string {
	var lost [][]string
	for key, field := range value.Fields() {
		keys := append(slices.Clip(above), key)
		if own := u.ownValues(field, keys); len(own) > 0 && isLost(keys) {
			lost = append(lost, own...)
		} else if len(own) > 0 {
			lost = append(lost, u.lostValues(field, keys, isLost)...)
		}
	}
	return lost
}

func (u upgrade) ownValues(value *values.Value, keys []string) [][]string {
	if value.Len() == 0 && u.isUsers(value.Origin()) {
		return [][]string{keys}
	}
	var own [][]string
	for key, field := range value.Fields() {
		own = append(own, u.ownValues(field, append(slices.Clip(keys), key))...)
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
