package resolve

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
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
)

// values merges a source's value files, inline values and parameters. Without
// a chart's folder, it passes over the files that would be there.
func (l *lookup) values(ctx context.Context, source declared.Source, chart checkout.Folder) (map[string]any, error) {
	merged := map[string]any{}
	options := source.Helm
	if options == nil {
		return merged, nil
	}
	files, err := l.valueFiles(ctx, source, chart)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := l.readValues(file)
		if errors.Is(err, fs.ErrNotExist) && options.IgnoreMissingValueFiles {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := l.mergeText(ctx, merged, file.at, l.checkout.Display(file.name), text); err != nil {
			return nil, err
		}
	}
	if options.ValuesObject != nil {
		mergeInto(merged, options.ValuesObject)
	} else if err := l.mergeText(ctx, merged, checkout.Folder{InCheckout: true}, "helm.values", []byte(options.Values)); err != nil {
		return nil, err
	}
	if len(options.Parameters)+len(options.FileParameters) == 0 {
		return merged, nil
	}
	// A parameter may change a list that other Applications share.
	merged = runtime.DeepCopyJSON(merged)
	return merged, l.setParameters(ctx, source, chart, merged)
}

// setParameters keeps Helm's order: plain ones, then strings, then files.
func (l *lookup) setParameters(ctx context.Context, source declared.Source, chart checkout.Folder, merged map[string]any) error {
	only := func(forceString bool) []declared.Parameter {
		return slices.DeleteFunc(slices.Clone(source.Helm.Parameters), func(p declared.Parameter) bool { return p.ForceString != forceString })
	}
	for _, parameter := range slices.Concat(only(false), only(true)) {
		value, parse := l.expand(parameter.Value, source), strvals.ParseInto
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
		file, err := l.valueFile(ctx, source, chart, parameter.Path)
		if err == nil && file.at.FS != nil {
			err = strvals.ParseIntoFile(parameter.Name+"=file", merged, func([]rune) (any, error) {
				text, err := l.readValues(file)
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
func (l *lookup) mergeText(ctx context.Context, merged map[string]any, at checkout.Folder, name string, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	parse := func() (map[string]any, error) {
		if err := vet(at, name, text); err != nil {
			return nil, err
		}
		values, err := parseValues(text, l.session.renderer.UsesHelm4(ctx))
		if err != nil {
			return nil, fmt.Errorf("the values in %s: %w", name, err)
		}
		return values, nil
	}
	values, err := l.session.values.Do(fmt.Sprint(at.InCheckout, filetree.Sum(text)), parse)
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
