package build

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/relocate"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func (c component) relocates() bool { return len(c.cluster.Images.Mirrors) > 0 }

func (c component) relocator() relocate.Relocator {
	return relocate.Relocator{Mirrors: c.cluster.Images.Mirrors, Finder: c.cluster.Images.Finder}
}

// relocate points all that the component deploys at the image mirror.
func (c component) relocate(ctx context.Context, from remote, out *content) (report relocate.Report, err error) {
	var problems problem.List
	for _, objects := range []*[]manifest.Object{&out.Pre, &out.Objects, &out.Post, &out.Gate} {
		moved, part, err := c.relocator().Objects(*objects)
		*objects = moved
		report.Add(part)
		problems.Collect(err)
	}
	if c.Shape().IsChart() {
		found, err := c.relocateChart(ctx, from, out)
		if err != nil && !problem.Is(err) {
			return report, err
		}
		report.Add(found.Report)
		if out.values = found.Over(out.values); problems.Collect(err) {
			_, err = c.addValues(out) // all that is new in them is public: a mirror, or the chart's own defaults
			problems.Collect(err)
		}
	}
	for i, warning := range report.Warnings {
		report.Warnings[i] = c.Name + ": " + warning
	}
	slices.Sort(report.Warnings)
	report.Warnings = slices.Compact(report.Warnings)
	return report, c.naming(problems.Err())
}

// relocateChart needs the chart's files even if it stays upstream.
func (c component) relocateChart(ctx context.Context, from remote, out *content) (found relocate.Values, err error) {
	files := out.Chart
	if out.Upstream != nil {
		if files, err = c.chartFiles(ctx, from, nil); err != nil {
			return found, err
		}
	}
	key := [5]string{files.Digest(), filetree.Sum(out.Values[len(out.Marker):]), c.Release(), c.Namespace, fmt.Sprint(c.cluster.Images.Mirrors)}
	return c.memo.relocations.Do(key, func() (relocate.Values, error) {
		return c.relocator().Chart(c.rendering(ctx), files, helmchart.Release{Name: c.Release(), Namespace: c.Namespace}, out.values)
	})
}

// relocation returns the record of the cluster's images.
func (c draftCluster) relocation() (record.Relocation, error) {
	distinct, isPerOS := map[record.Image]bool{}, false
	for _, d := range c.components {
		for _, moved := range d.relocated.Images {
			distinct[moved], isPerOS = true, isPerOS || moved.PerOS
		}
	}
	relocation := record.Relocation{Images: slices.SortedFunc(maps.Keys(distinct), func(a, b record.Image) int {
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})}
	if isPerOS {
		relocation.NodeOS = c.Images.NodeOS
	}
	return relocation, record.CheckSources(relocation.Images)
}

// checkMirrorsAreUsed refuses a mirror that covers no image in any cluster: it is misspelt,
// and the images that it was meant for would be pulled from outside.
func (d *Draft) checkMirrorsAreUsed() error {
	used := map[string]bool{}
	for _, cluster := range d.clusters {
		for from := range cluster.Images.Mirrors {
			// The images of a cluster that is not selected are not known.
			used[from] = used[from] || !cluster.Selected || slices.ContainsFunc(cluster.components, func(c draft) bool { return slices.Contains(c.relocated.Used, from) })
		}
	}
	var problems problem.List
	for _, cluster := range d.clusters {
		for _, from := range slices.Sorted(maps.Keys(cluster.Images.Mirrors)) {
			if !used[from] {
				problems.Add(cluster.Images.At[from], fmt.Sprintf("the mirror for %s moves nothing, since no image comes from there", from),
					"correct it, or remove it; aicr images lists the images of a bundle")
			}
		}
	}
	return problems.Err()
}

// ImageLayer returns the layer of values that puts a chart's images in the mirror. It fetches and renders the chart.
func ImageLayer(ctx context.Context, client *fetch.Client) plan.LastLayer {
	return func(cluster *plan.Cluster, planned *plan.Component, own *values.Value) (*values.Value, error) {
		return relocated(ctx, client, cluster, planned, own)
	}
}

func relocated(ctx context.Context, client *fetch.Client, cluster *plan.Cluster, planned *plan.Component, own *values.Value) (*values.Value, error) {
	c := component{Component: planned, cluster: cluster, options: &Options{Mirror: client.Mirror}, memo: &memo{}}
	if !c.relocates() || !c.Enabled || !c.Shape().IsChart() {
		return own, nil
	}
	out, from := &content{values: own}, remote{client: client, pins: fetch.FreshPins()}
	_, err := c.addValues(out)
	if err = problem.Join(c.Check(), err); err == nil {
		err = c.addChart(out)
	}
	if err == nil && c.Shape() == recipe.LocalChart {
		out.Chart, err = c.chartFiles(ctx, from, out.Chart)
	}
	if err != nil {
		return nil, err
	}
	found, err := c.relocateChart(ctx, from, out)
	return found.Over(own), err
}
