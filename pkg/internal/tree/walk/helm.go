package walk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

type helmOptions struct {
	ReleaseName, Namespace, KubeVersion string
	APIVersions, ValueFiles             []string
	Values                              string
	ValuesObject                        map[string]any
	Parameters                          []struct {
		Name, Value string
		ForceString bool
	}
	FileParameters                                                     []struct{ Name, Path string }
	IgnoreMissingValueFiles, SkipCrds, SkipTests, SkipSchemaValidation bool
}

// helmInput is a whole chart, and the release to make of it.
type helmInput struct {
	Chart
	digest    string
	release   helmchart.Release
	skipTests bool
}

func (r *resolver) helm(ctx context.Context, source Source, at folder) (toolInput, error) {
	options := cmp.Or(source.Helm, &helmOptions{})
	values, valuesErr := r.values(ctx, source, at)
	files, err := r.fetcher.ChartIn(ctx, at.fsys, at.dir, r.checkout.pins)
	chart := Chart{Values: values}
	if at.inCheckout {
		chart.Dir, r.Read = at.dir, append(r.Read, at.dir)
		for name := range files {
			r.Read = append(r.Read, path.Join(at.dir, name))
		}
	}
	if valuesErr != nil && err != nil {
		r.record(valuesErr)
	}
	if err == nil && at.inCheckout {
		err = helmchart.CheckOwn(r.checkout.Display(at.dir), files)
	}
	if err := cmp.Or(err, valuesErr); err != nil {
		return nil, err
	}
	digest := files.Digest()
	chart.Files, _ = r.charts.Do(digest, func() (filetree.Tree, error) { return files, nil })
	r.Charts = append(r.Charts, chart)

	release := helmchart.Release{
		Name: cmp.Or(options.ReleaseName, r.app.Name), Namespace: cmp.Or(options.Namespace, r.app.Spec.Destination.Namespace),
		Values: values, KubeVersion: cmp.Or(options.KubeVersion, r.options.KubeVersion), APIVersions: options.APIVersions,
		SkipCRDs: options.SkipCrds, SkipSchema: options.SkipSchemaValidation,
	}
	if len(release.APIVersions) == 0 {
		release.APIVersions = slices.Concat(r.options.APIVersions, r.app.treeAPIs)
	}
	return helmInput{Chart: chart, digest: digest, release: release, skipTests: options.SkipTests}, nil
}

func (h helmInput) render(ctx context.Context, w *Walker) (out Rendering) {
	release, err := json.Marshal(h.release)
	if out.record(err); err != nil {
		return out
	}
	rendered, err := w.renders.Do(h.digest+filetree.Sum(release), func() ([]Object, error) { return w.renderChart(ctx, h.Files, h.release) })
	out.record(err)
	for _, object := range rendered {
		if h.skipTests && strings.Contains(object.Annotation(helmHook), "test") {
			continue
		}
		if _, inChart, _ := strings.Cut(object.File, "/"); h.Dir != "" {
			object.File, object.InCheckout = path.Join(h.Dir, inChart), true
		}
		out.Objects = append(out.Objects, object)
	}
	return out
}

func (w *Walker) renderChart(ctx context.Context, files filetree.Tree, release helmchart.Release) ([]Object, error) {
	objects, err := w.renderOnce(ctx, files, release)
	if err != nil || !w.options.DetectUnstable {
		return objects, err
	}
	if helmchart.ReadsClock(files) {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	again, err := w.renderOnce(ctx, files, release)
	for i := range min(len(objects), len(again)) {
		if objects[i].Place.Node != again[i].Place.Node && !sameText(objects[i], again[i]) {
			objects[i].Again = &again[i].Object
		}
	}
	return objects, err
}

func sameText(a, b Object) bool {
	first, firstErr := a.YAML()
	second, secondErr := b.YAML()
	return errors.Join(firstErr, secondErr) == nil && bytes.Equal(first, second)
}

func (w *Walker) renderOnce(ctx context.Context, files filetree.Tree, release helmchart.Release) ([]Object, error) {
	var err error
	var documents []helmchart.Document
	if w.options.HelmBinary != "" {
		documents, err = helmchart.RenderWith(ctx, w.options.HelmBinary, files, release)
	} else {
		documents, err = helmchart.Render(ctx, files, release)
	}
	if err != nil {
		return nil, err
	}
	parsed := make([][]Object, len(documents))
	errs := parallel.Each(len(documents), func(i int) (err error) {
		parsed[i], err = w.parse(documents[i])
		return err
	})
	objects := slices.DeleteFunc(slices.Concat(parsed...), hasUnknownHook)
	slices.SortStableFunc(objects, func(a, b Object) int { return installRank(a) - installRank(b) })
	return objects, errors.Join(errs...)
}

func (w *Walker) parse(document helmchart.Document) ([]Object, error) {
	parsed, err := w.documents.Do(document.Text, func() ([]manifest.Object, error) {
		objects, err := manifest.ParseLeniently("", []byte(document.Text))
		for _, object := range objects {
			if _, _, isCRD := object.Defines(); isCRD && w.options.DropCRDSchemas {
				forgetSchemas(object)
			}
		}
		return objects, err
	})
	if problems, ok := errors.AsType[problem.List](err); ok {
		return nil, fmt.Errorf("%s, line %d of a rendered document: %s", document.Source, problems[0].At.Line, problems[0].Message)
	}
	return from(parsed, document.Source, folder{}), err
}

func forgetSchemas(crd manifest.Object) {
	for _, version := range yamldoc.Items(crd.Place.Node, "spec", "versions") {
		if schema := yamldoc.Lookup(version, "schema"); schema != nil {
			schema.Content = nil
		}
	}
}

// hasUnknownHook selects what Helm drops from a chart's templates.
func hasUnknownHook(o Object) bool {
	hooks := o.Annotation(helmHook)
	return hooks != "" && !strings.Contains(o.File, "/crds/") && slices.ContainsFunc(strings.Split(hooks, ","), func(hook string) bool {
		return !slices.Contains([]string{
			"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "test", "test-success",
		}, strings.ToLower(strings.TrimSpace(hook)))
	})
}

func installRank(o Object) int {
	if rank := slices.Index(releaseutil.InstallOrder, o.Kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
