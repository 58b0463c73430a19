package build

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// inspection is what a chart's bytes show.
type inspection struct {
	oversized bool
	// renderErr is no reason to stop: the chart may need what only a cluster can tell it.
	renderErr error
}

func inspect(ctx context.Context, files filetree.Tree, release helmchart.Release, valuesText []byte, knownOversized bool) (inspection, error) {
	if err := yaml.Unmarshal(valuesText, &release.Values); err != nil {
		return inspection{}, err
	}
	if knownOversized {
		return inspection{oversized: true}, helmchart.Check(ctx, files, release)
	}
	documents, renderErr := helmchart.Render(ctx, files, release)
	if failure, inTemplate := errors.AsType[helmchart.TemplateError](renderErr); (!inTemplate && renderErr != nil) || strings.HasPrefix(string(failure), "parse error") {
		return inspection{}, renderErr
	} else if inTemplate {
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
