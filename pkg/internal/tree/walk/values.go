package walk

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// values merges a source's value files, inline values and parameters. Without
// a chart's folder, it passes over the files that would be there.
func (r *resolver) values(ctx context.Context, source Source, chart folder) (map[string]any, error) {
	merged := map[string]any{}
	options := source.Helm
	if options == nil {
		return merged, nil
	}
	files, err := r.valueFiles(ctx, source, chart)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := r.readValues(file)
		if errors.Is(err, fs.ErrNotExist) && options.IgnoreMissingValueFiles {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := r.mergeText(ctx, merged, file.at, r.checkout.Display(file.name), text); err != nil {
			return nil, err
		}
	}
	if options.ValuesObject != nil {
		mergeInto(merged, options.ValuesObject)
	} else if err := r.mergeText(ctx, merged, folder{inCheckout: true}, "helm.values", []byte(options.Values)); err != nil {
		return nil, err
	}
	if len(options.Parameters)+len(options.FileParameters) == 0 {
		return merged, nil
	}
	// A parameter may change a list that other Applications share.
	merged = runtime.DeepCopyJSON(merged)
	return merged, r.setParameters(ctx, source, chart, merged)
}

// setParameters keeps Helm's order: plain ones, then strings, then files.
func (r *resolver) setParameters(ctx context.Context, source Source, chart folder, merged map[string]any) error {
	only := func(forceString bool) []helmParameter {
		return slices.DeleteFunc(slices.Clone(source.Helm.Parameters), func(p helmParameter) bool { return p.ForceString != forceString })
	}
	for _, parameter := range slices.Concat(only(false), only(true)) {
		value, parse := r.expand(parameter.Value, source), strvals.ParseInto
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
		}
		if parameter.ForceString {
			parse = strvals.ParseIntoString
		}
		if parse(parameter.Name+"="+value, merged) != nil {
			return fmt.Errorf("Helm cannot set the parameter %s", parameter.Name) //nolint:staticcheck // Helm is a name
		}
	}
	for _, parameter := range source.Helm.FileParameters {
		file, err := r.valueFile(ctx, source, chart, parameter.Path)
		if err == nil && file.at.fsys != nil {
			err = strvals.ParseIntoFile(parameter.Name+"=file", merged, func([]rune) (any, error) {
				text, err := r.readValues(file)
				return string(text), err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeText parses equal texts once. What is refused is parsed again, so that the error has this file's name.
func (r *resolver) mergeText(ctx context.Context, merged map[string]any, at folder, name string, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	parse := func() (map[string]any, error) {
		if err := vet(at, name, text); err != nil {
			return nil, err
		}
		values, err := parseValues(text, r.usesHelm4(ctx))
		if err != nil {
			return nil, fmt.Errorf("the values in %s: %w", name, err)
		}
		return values, nil
	}
	values, err := r.valueSets.Do(fmt.Sprint(at.inCheckout, filetree.Sum(text)), parse)
	if err != nil {
		_, err = parse()
	}
	mergeInto(merged, values)
	return err
}

// parseValues reads the first document, as Helm 3 does, or merges them all, as Helm 4 does.
func parseValues(text []byte, allDocuments bool) (map[string]any, error) {
	var merged map[string]any
	if !allDocuments {
		err := yaml.Unmarshal(text, &merged)
		return merged, err
	}
	merged = map[string]any{}
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return merged, nil
		}
		values, parseErr := parseValues(document, false)
		if err := cmp.Or(err, parseErr); err != nil {
			return nil, err
		}
		mergeInto(merged, values)
	}
}

func (w *Walker) usesHelm4(ctx context.Context) bool {
	is, _ := w.helm4.Do(w.options.HelmBinary, func() (bool, error) {
		return w.options.HelmBinary != "" && helmchart.IsHelm4(ctx, w.options.HelmBinary), nil
	})
	return is
}

// mergeInto merges as Helm does between value files, and shares no map with upper.
func mergeInto(lower, upper map[string]any) {
	for key, value := range upper {
		over, isMap := value.(map[string]any)
		if !isMap {
			lower[key] = value
			continue
		}
		under, isMap := lower[key].(map[string]any)
		if !isMap {
			under = map[string]any{}
			lower[key] = under
		}
		mergeInto(under, over)
	}
}
