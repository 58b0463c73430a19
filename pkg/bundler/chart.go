package bundler

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addChart says where the chart is upstream, or else gives its folder what is at hand.
func (p *part) addChart(ctx context.Context, d *draft) error {
	d.Oversized = p.quirk().Oversized
	switch source := p.job.run.fetcher.Mirror(p.Source); {
	case p.needsFetch():
		// Until the chart is fetched, checks need to know only that the folder will be one.
		d.Chart = filetree.Tree{helmchart.MetadataFile: {}}
		if p.Shape() == recipe.LocalChart {
			return p.readLocalChart(ctx, d)
		}
	case p.Shape() == recipe.GitChart:
		d.Upstream = &localformat.Upstream{Source: source, Path: path.Clean(p.Path), Version: p.Tag}
	default:
		d.Upstream = &localformat.Upstream{Source: source, Chart: p.chartName(), Version: p.Version}
	}
	return nil
}

// fetchChart gives the folder the whole chart, and holds the values against it.
func (p *part) fetchChart(ctx context.Context, d *draft) error {
	files, err := p.chartFiles(ctx, d)
	if err != nil {
		return err
	}
	d.Chart = files
	// The marker line differs from cluster to cluster, and does not matter here.
	valuesText := d.Values[len(d.Marker):]
	found, err := p.job.run.inspections.Do([4]string{files.Digest(), filetree.Sum(valuesText), p.Name, p.Namespace}, func() (inspection, error) {
		return inspect(files, helmchart.Release{Name: p.Name, Namespace: p.Namespace}, valuesText, d.Oversized)
	})
	if violations, ok := errors.AsType[helmchart.SchemaError](err); ok {
		return p.refusedValues(violations, d.final)
	} else if err != nil {
		return problem.Remedied(fmt.Errorf("%s: the chart cannot be used: %w", p.Name, err), "mend the chart or its values, or choose another version")
	}
	d.Oversized = found.oversized
	if found.renderErr != nil {
		p.warnings = append(p.warnings, fmt.Sprintf("%s does not render, unless that depends on the cluster: %v", p.Name, found.renderErr))
	}
	return nil
}

func (p *part) chartFiles(ctx context.Context, d *draft) (filetree.Tree, error) {
	fetcher := p.job.run.fetcher
	if p.Shape() == recipe.RepositoryChart {
		return fetcher.Chart(ctx, fetch.Reference{Source: p.Source, Chart: p.chartName(), Version: p.Version}, p.job.pins)
	}
	dir, err := p.folder(ctx)
	if err != nil {
		return nil, err
	}
	if p.Shape() == recipe.LocalChart {
		return fetcher.WithDependencies(ctx, d.Chart, dir.FS, dir.Path, p.job.pins)
	}
	files, err := fetcher.ChartIn(ctx, dir.FS, dir.Path, p.job.pins)
	if err != nil {
		return nil, err
	}
	return files, p.checkVersion(files)
}

// checkVersion holds the recipe's version, if it has one, against a chart in a folder.
func (p *part) checkVersion(files filetree.Tree) error {
	metadata, err := helmchart.Metadata(files)
	if err != nil {
		return problem.New(p.Place.At("path"), "the chart cannot be read: "+err.Error(), "mend it")
	}
	if p.Version != "" && strings.TrimPrefix(p.Version, "v") != strings.TrimPrefix(metadata.Version, "v") {
		return problem.New(p.Place.At("version"), fmt.Sprintf("the chart at %s has version %s, not %s", p.Path, metadata.Version, p.Version), "correct version, or remove it")
	}
	return nil
}

func (p *part) refusedValues(violations helmchart.SchemaError, final *values.Value) error {
	var problems problem.List
	for _, violation := range violations {
		at := p.Place.Position()
		for depth := range violation.Keys {
			if value := final.Get(values.Keys(violation.Keys[:depth+1]...)); value != nil {
				at = value.Origin().At
			}
		}
		problems.Add(at, fmt.Sprintf("%s: the chart's schema refuses %s", p.Name, violation), "correct the value; the chart's values.schema.json says what it takes")
	}
	return problems.Err()
}

// inspection is what a chart's bytes show.
type inspection struct {
	oversized bool
	// renderErr is no reason to stop: the chart may need what only a cluster can tell it.
	renderErr error
}

func inspect(files filetree.Tree, release helmchart.Release, valuesText []byte, knownOversized bool) (inspection, error) {
	if err := yaml.Unmarshal(valuesText, &release.Values); err != nil {
		return inspection{}, err
	}
	prepared, err := helmchart.Prepare(files, release)
	if err != nil || knownOversized {
		return inspection{oversized: knownOversized}, err
	}
	documents, renderErr := prepared.Render()
	if renderErr != nil && strings.HasPrefix(renderErr.Error(), "parse error") {
		return inspection{}, renderErr
	} else if renderErr != nil {
		// Then the unrendered files are the best guide there is.
		for name, file := range files {
			if ext := path.Ext(name); len(file.Data) > manifest.MaxClientSideSize && (ext == ".yaml" || ext == ".yml") && path.Base(name) != "values.yaml" {
				return inspection{oversized: true, renderErr: renderErr}, nil
			}
		}
	}
	return inspection{renderErr: renderErr, oversized: slices.ContainsFunc(documents, func(document helmchart.Document) bool {
		return manifest.HoldsOversized(document.Text)
	})}, nil
}
