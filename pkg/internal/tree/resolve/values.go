package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
)

// helmValues are values as the run's Helm reads them.
type helmValues struct {
	own map[string]any
	// helm4 is nil unless the Helms are compared and Helm 4 reads them otherwise, and helm4Err is set if it cannot.
	helm4    map[string]any
	helm4Err error
}

func newHelmValues() *helmValues { return &helmValues{own: map[string]any{}} }

func (v *helmValues) merge(upper helmValues) {
	if v.helm4 == nil && upper.helm4 != nil {
		v.helm4 = map[string]any{}
		mergeInto(v.helm4, v.own)
	}
	if upper.helm4 != nil {
		mergeInto(v.helm4, upper.helm4)
	} else if v.helm4 != nil {
		mergeInto(v.helm4, upper.own)
	}
	mergeInto(v.own, upper.own)
	v.helm4Err = cmp.Or(v.helm4Err, upper.helm4Err)
}

// values merges a source's value files, inline values and parameters. Without
// a chart's folder, it passes over the files that would be there.
func (l *lookup) values(ctx context.Context, source declared.Source, chart checkout.Folder) (*helmValues, error) {
	merged := newHelmValues()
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
		merged.merge(helmValues{own: options.ValuesObject})
	} else if err := l.mergeText(ctx, merged, checkout.Folder{InCheckout: true}, "helm.values", []byte(options.Values)); err != nil {
		return nil, err
	}
	if len(options.Parameters)+len(options.FileParameters) == 0 {
		return merged, nil
	}
	// A parameter may change a list that other Applications share.
	if merged.helm4 != nil {
		merged.helm4 = runtime.DeepCopyJSON(merged.helm4)
		merged.helm4Err = cmp.Or(merged.helm4Err, l.setParameters(ctx, source, chart, merged.helm4))
	}
	merged.own = runtime.DeepCopyJSON(merged.own)
	return merged, l.setParameters(ctx, source, chart, merged.own)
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

// mergeText parses equal texts once. What is refused is vetted again, so that the error has this file's name.
func (l *lookup) mergeText(ctx context.Context, merged *helmValues, at checkout.Folder, name string, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	values, err := l.session.values.Do(fmt.Sprint(at.InCheckout, filetree.Sum(text)), func() (helmValues, error) {
		if err := vet(at, name, text); err != nil {
			return helmValues{}, err
		}
		return l.session.parseValues(ctx, text)
	})
	if err != nil {
		return cmp.Or(vet(at, name, text), fmt.Errorf("the values in %s: %w", name, err))
	} else if values.helm4Err != nil {
		values.helm4Err = fmt.Errorf("the values in %s: %w", name, values.helm4Err)
	}
	merged.merge(values)
	return nil
}

func (s *Session) parseValues(ctx context.Context, text []byte) (values helmValues, err error) {
	if values.own, err = s.renderer.Helm(ctx).ReadValues(text); err != nil || !s.renderer.ComparesHelms() {
		return values, err
	}
	if values.helm4, values.helm4Err = helmchart.Helm4.ReadValues(text); len(values.own)+len(values.helm4) == 0 || reflect.DeepEqual(values.own, values.helm4) {
		values.helm4 = nil
	}
	return values, nil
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
