package skew

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// judge renders each chart once for the same values, which the clusters of a site mostly have.
type judge struct {
	fetcher *fetch.Client
	renders parallel.Memo[[4]string, map[object]bool]
}

type object struct{ group, kind, namespace, name string }

// harmOf ends a sentence about the old chart, or is "". It quotes no chart's error, which may hold a secret value.
func (j *judge) harmOf(ctx context.Context, b bump) string {
	newValues := b.folder.Files[localformat.ValuesFile].Data
	gone, isChanged := compare(b.oldValues, newValues)
	if len(gone) == 0 && !isChanged {
		return ""
	}
	ctx = worker.For(ctx, b.component.Name)
	oldChart, err := j.fetch(ctx, *b.live.Upstream)
	var before map[object]bool
	if err == nil {
		before, err = j.render(ctx, oldChart, b.oldValues, b)
	}
	if err != nil && len(gone) > 0 {
		return "prune what needs " + markup.FirstFew(gone) + "; that chart cannot be fetched and rendered here to find out"
	} else if err != nil {
		return ""
	}
	between, err := j.render(ctx, oldChart, newValues, b)
	if err != nil {
		return "that fails"
	}
	lost := slices.DeleteFunc(slices.Collect(maps.Keys(before)), func(o object) bool {
		_, isThere := between[o]
		return isThere || !before[o]
	})
	if len(lost) > 0 {
		lost = j.stayingOf(ctx, lost, b)
	}
	var names []string
	for _, o := range lost {
		names = append(names, o.kind+" "+o.name)
	}
	if slices.Sort(names); len(names) > 0 {
		return "prune " + markup.FirstFew(names)
	}
	return ""
}

// stayingOf leaves out the objects that the bump removes anyway. Without the new chart, all are taken to stay.
func (j *judge) stayingOf(ctx context.Context, objects []object, b bump) []object {
	chart := maps.Clone(b.folder.Files)
	delete(chart, localformat.ValuesFile)
	var err error
	if !b.folder.IsChart() {
		chart, err = j.fetch(ctx, *b.folder.Upstream)
	}
	var after map[object]bool
	if err == nil {
		after, err = j.render(ctx, chart, b.folder.Files[localformat.ValuesFile].Data, b)
	}
	return slices.DeleteFunc(objects, func(o object) bool {
		_, stays := after[o]
		return err == nil && !stays
	})
}

// compare returns the paths that only the old values have, and whether any other has a new value.
func compare(oldText, newText []byte) (gone []string, isChanged bool) {
	old, _ := values.Parse("", yamldoc.Normalize(oldText), false) // damaged values deploy nothing
	now, _ := values.Parse("", newText, false)
	for at, value := range old.Leaves() {
		switch after := now.Get(at); {
		case value == nil || (value.IsMap() && after.IsMap()): // an empty map that has gained keys
		case after == nil:
			gone = append(gone, at.String())
		case !values.Equal(value, after):
			isChanged = true
		}
	}
	return gone, isChanged
}

func (j *judge) fetch(ctx context.Context, upstream localformat.Upstream) (filetree.Tree, error) {
	if upstream.Path == "" {
		return j.fetcher.Chart(ctx, fetch.Reference{Source: upstream.Source, Chart: upstream.Chart, Version: upstream.Version}, nil)
	}
	checkout, err := j.fetcher.Checkout(ctx, upstream.Source, upstream.Version, nil)
	if err != nil {
		return nil, err
	}
	return j.fetcher.BuiltChartIn(ctx, checkout, upstream.Path, nil)
}

// render returns the objects, each with whether Argo CD would prune it. The cluster is taken to have each API that the chart asks for.
func (j *judge) render(ctx context.Context, chart filetree.Tree, valuesText []byte, b bump) (map[object]bool, error) {
	release := helmchart.Release{Name: b.live.Release, Namespace: b.live.Namespace}
	if err := yaml.Unmarshal(valuesText, &release.Values); err != nil {
		return nil, err
	}
	return j.renders.Do([4]string{chart.Digest(), filetree.Sum(fmt.Appendf(nil, "%#v", release.Values)), release.Name, release.Namespace}, func() (map[object]bool, error) {
		for _, template := range helmchart.AllFiles(chart) {
			release.APIVersions = append(release.APIVersions, helmchart.AskedAPIs(template)...)
		}
		documents, err := helmchart.Render(ctx, chart, release)
		if err != nil {
			return nil, err
		}
		objects, pruning := map[object]bool{}, apply.ArgoCD{Sync: application.SyncPolicy{Automated: &application.Automated{Prune: true}}}
		for _, document := range documents {
			parsed, err := manifest.ParseLeniently(document.Source, document.Text)
			if err != nil {
				return nil, err
			}
			for _, o := range parsed {
				deletion := pruning.Prune(apply.Object{Group: o.Group(), Kind: o.Kind, Annotations: o.Annotations()}, false)
				objects[object{o.Group(), o.Kind, cmp.Or(o.Namespace, release.Namespace), o.Name}] = deletion.Fate == apply.Deleted
			}
		}
		return objects, nil
	})
}
