package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// inflation is an entry of a kustomization's helmCharts.
type inflation struct {
	helmInput
	skipHooks bool
}

// inflation prefers a chart in home to the repository, as Kustomize does.
func (g *gatherer) inflation(ctx context.Context, entry types.HelmChart, dir, home string) (inflation, error) {
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	at := folder{id: g.at.id, fsys: g.overlay, dir: path.Join(home, entry.Name), inCheckout: g.at.inCheckout && !isGathered(home)}
	var err error
	if entry.Repo != "" && !has(at.fsys, at.dir) {
		at, err = g.pulled(ctx, fetch.Reference{Source: strings.TrimRight(entry.Repo, "/"), Chart: entry.Name, Version: cmp.Or(entry.Version, "*")})
	}
	if err != nil {
		return inflation{}, err
	}
	chart, err := g.loadChart(ctx, at)
	if err != nil {
		return inflation{}, err
	}
	values, err := g.valuesOf(ctx, entry, dir, chart)
	if err != nil {
		return inflation{}, err
	}
	input, err := g.helmInput(chart, at, helmchart.Release{
		Name: cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"), Namespace: entry.Namespace, Values: values, SkipCRDs: !entry.IncludeCRDs,
		KubeVersion: entry.KubeVersion, APIVersions: entry.ApiVersions,
	})
	input.skipTests = entry.SkipTests
	return inflation{helmInput: input, skipHooks: entry.SkipHooks}, err
}

func (g *gatherer) valuesOf(ctx context.Context, entry types.HelmChart, dir string, chart *loadedChart) (map[string]any, error) {
	values := map[string]any{}
	merge := func(file string) error {
		var text []byte
		var err error
		name := path.Join(dir, file)
		if strings.Contains(file, "://") {
			text, err = g.fetcher.File(ctx, file)
		} else if text, err = yamldoc.ReadFile(g.overlay, name); err != nil {
			return fmt.Errorf("%w: the value file %s cannot be read", ErrBadPath, name)
		} else {
			g.noteRead(name)
		}
		return cmp.Or(err, g.mergeText(ctx, values, g.at, name, text))
	}
	var errs []error
	if entry.ValuesMerge == "merge" {
		mergeInto(values, entry.ValuesInline)
	}
	switch {
	case entry.ValuesMerge == "replace" && len(entry.ValuesInline) > 0:
	case entry.ValuesFile != "":
		errs = append(errs, merge(entry.ValuesFile))
	case entry.ValuesMerge == "merge":
		errs = append(errs, g.mergeText(ctx, values, folder{}, "values.yaml", chart.files["values.yaml"].Data))
	}
	if entry.ValuesMerge != "merge" {
		mergeInto(values, entry.ValuesInline)
	}
	for _, file := range entry.AdditionalValuesFiles {
		errs = append(errs, merge(file))
	}
	return values, errors.Join(errs...)
}

// inflate marks each object as Kustomize does, which then leaves its namespace alone.
func (i inflation) inflate(ctx context.Context, w *Walker, known facts) ([]byte, error) {
	rendered := i.render(ctx, w, known)
	var text []byte
	for _, object := range rendered.Objects {
		if i.skipHooks && object.Annotation(helmHook) != "" {
			continue
		}
		document, err := object.YAML()
		node, parseErr := kyaml.Parse(string(document))
		if err := cmp.Or(err, parseErr); err != nil {
			return nil, err
		}
		if err := node.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return nil, err
		}
		marked, err := node.String()
		if err != nil {
			return nil, err
		}
		text = append(text, "---\n"+marked...)
	}
	return text, errors.Join(rendered.Errors...)
}
