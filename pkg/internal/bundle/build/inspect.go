package build

import (
	"context"
	"errors"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// inspected is all that an inspection depends on. The chart and the values are hashes.
type inspected struct {
	chart, values, release, namespace string
	// serverSide has the objects searched for nulls.
	serverSide bool
}

// inspection is what a chart's bytes show.
type inspection struct {
	oversized, holdsNulls bool
	// custom are its objects of the kinds that say when they are ready.
	custom []manifest.Object
	// renderErr is no reason to stop: the chart may need what only a cluster can tell it.
	renderErr error
}

func inspect(ctx context.Context, files filetree.Tree, asked inspected, valuesText []byte, knownOversized bool, ready quirks.Readiness) (inspection, error) {
	release := helmchart.Release{Name: asked.release, Namespace: asked.namespace}
	if err := yaml.Unmarshal(valuesText, &release.Values); err != nil {
		return inspection{}, err
	}
	if err := helmchart.CheckSubcharts(files); err != nil {
		return inspection{}, err
	}
	if knownOversized {
		return inspection{oversized: true}, helmchart.Check(ctx, files, release)
	}
	documents, renderErr := helmchart.Render(ctx, files, release)
	if failure, inTemplate := errors.AsType[helmchart.TemplateError](renderErr); (!inTemplate && renderErr != nil) || failure.IsOfSyntax() {
		return inspection{}, renderErr
	} else if inTemplate {
		// Then the unrendered files are the best guide there is.
		for name, file := range files {
			if ext := path.Ext(name); len(file.Data) > manifest.MaxClientSideSize && (ext == ".yaml" || ext == ".yml") && path.Base(name) != "values.yaml" {
				return inspection{oversized: true, renderErr: renderErr}, nil
			}
		}
	}
	found := inspection{renderErr: renderErr}
	for _, document := range documents {
		found.oversized = found.oversized || manifest.HoldsOversized(document.Text)
		found.holdsNulls = found.holdsNulls || (asked.serverSide && manifest.HoldsNulls(document.Text))
		if ready.MayBeIn(document.Text) {
			objects, _ := manifest.ParseLeniently("", document.Text) // verify reports what cannot be read
			found.custom = append(found.custom, objects...)
		}
	}
	return found, nil
}
