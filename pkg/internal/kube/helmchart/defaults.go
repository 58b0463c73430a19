package helmchart

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// Defaults returns a chart's default values, with those of each subchart under its name or alias.
func Defaults(files filetree.Tree) (*values.Value, error) {
	const name = "values.yaml"
	// Helm's reading, written out again, has none of the repeated keys that Helm takes and we refuse.
	var read map[string]any
	if err := decode(files, name, &read); err != nil {
		return nil, fmt.Errorf("its %s is not valid: %w", name, err)
	}
	text, err := yaml.Marshal(read)
	if err != nil {
		return nil, err
	}
	var own *values.Value
	if len(read) > 0 {
		if own, err = values.Parse(name, text, true); err != nil {
			return nil, err
		}
	}
	metadata, err := Metadata(files)
	if err != nil {
		return nil, err
	}
	packed, err := subcharts(files)
	if err != nil {
		return nil, err
	}
	for _, subchart := range packed {
		inner, err := Defaults(subchart.files)
		if err != nil {
			return nil, err
		}
		var keys []string
		for _, dependency := range metadata.Dependencies {
			if dependency.Name == subchart.Name {
				keys = append(keys, cmp.Or(dependency.Alias, dependency.Name))
			}
		}
		if len(keys) == 0 {
			keys = []string{subchart.Name}
		}
		for _, key := range keys {
			if inner != nil && key != "" {
				own = values.Merge((*values.Value)(nil).With(values.Keys(key), inner), own)
			}
		}
	}
	return own, nil
}
