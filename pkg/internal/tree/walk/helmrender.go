package walk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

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
		documents, err = helmchart.RenderWith(ctx, w.options.HelmBinary, w.usesHelm4(ctx), files, release)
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
	slices.SortStableFunc(objects, func(a, b Object) int { return apply.InstallRank(a.Kind) - apply.InstallRank(b.Kind) })
	return objects, errors.Join(errs...)
}

func (w *Walker) parse(document helmchart.Document) ([]Object, error) {
	parsed, err := w.documents.Do(filetree.Sum(document.Text), func() ([]manifest.Object, error) {
		objects, err := manifest.ParseLeniently("", document.Text)
		return w.outline(objects), err
	})
	if problems, ok := errors.AsType[problem.List](err); ok {
		return nil, fmt.Errorf("%s, line %d of a rendered document: %s", document.Source, problems[0].At.Line, problems[0].Message)
	}
	return from(parsed, document.Source, folder{}), err
}

// hasUnknownHook selects what Helm drops from a chart's templates.
func hasUnknownHook(o Object) bool {
	return !strings.Contains(o.File, "/crds/") && apply.HasUnknownHelmHook(o.Annotations())
}
