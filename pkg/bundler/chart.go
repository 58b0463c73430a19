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
	"github.com/aicr-bundler/aicr/pkg/internal/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/values"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// addChart gives the component its chart: the files, or where they are upstream.
func (p *part) addChart(ctx context.Context, component *localformat.Component, final *values.Value, mayFetch bool) error {
	component.Oversized = p.quirk().Oversized
	if !mayFetch {
		component.Upstream = &localformat.Upstream{Source: p.job.run.fetcher.Mirror(p.Source), Chart: p.chartName(), Version: p.Version}
		if p.Shape() == recipe.GitChart {
			component.Upstream = &localformat.Upstream{Source: component.Upstream.Source, Path: path.Clean(p.Path), Version: p.Tag}
		} else if p.Shape() == recipe.LocalChart {
			return p.checkLocalChart(ctx)
		}
		return nil
	}
	files, err := p.chartFiles(ctx)
	if err != nil {
		return err
	}
	component.Chart = files
	// The marker line differs from cluster to cluster, and does not matter here.
	valuesText := component.Values[len(component.Marker):]
	found, err := p.job.run.inspections.Do([4]string{files.Digest(), filetree.Sum(valuesText), p.Name, p.Namespace}, func() (inspection, error) {
		return inspect(files, helmchart.Release{Name: p.Name, Namespace: p.Namespace}, valuesText, component.Oversized)
	})
	if violations, ok := errors.AsType[helmchart.SchemaError](err); ok {
		return p.refusedValues(violations, final)
	} else if err != nil {
		return problem.Remedied(fmt.Errorf("%s: the chart cannot be used: %w", p.Name, err), "mend the chart or its values, or choose another version")
	}
	component.Oversized = found.oversized
	if found.renderErr != nil {
		p.warnings = append(p.warnings, fmt.Sprintf("%s does not render, unless that depends on the cluster: %v", p.Name, found.renderErr))
	}
	return nil
}

func (p *part) chartFiles(ctx context.Context) (filetree.Tree, error) {
	fetcher := p.job.run.fetcher
	if p.Shape() == recipe.RepositoryChart {
		return fetcher.Chart(ctx, fetch.Reference{Source: p.Source, Chart: p.chartName(), Version: p.Version}, p.job.pins)
	}
	dir, err := p.folder(ctx)
	if err != nil {
		return nil, err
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
