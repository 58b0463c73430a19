package helmchart

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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
	subcharts, err := unpackedSubcharts(files)
	if err != nil {
		return nil, err
	}
	for _, subchart := range subcharts {
		inner, err := Defaults(subchart)
		if err != nil {
			return nil, err
		}
		about, _ := Metadata(subchart) // Defaults has read it
		var keys []string
		for _, dependency := range metadata.Dependencies {
			if dependency.Name == about.Name {
				keys = append(keys, cmp.Or(dependency.Alias, dependency.Name))
			}
		}
		if len(keys) == 0 {
			keys = []string{about.Name}
		}
		for _, key := range keys {
			if inner != nil && key != "" {
				own = values.Merge((*values.Value)(nil).With(values.Keys(key), inner), own)
			}
		}
	}
	return own, nil
}

func unpackedSubcharts(files filetree.Tree) ([]filetree.Tree, error) {
	var subcharts []filetree.Tree
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if matched, _ := path.Match("charts/[^_.]*.tgz", name); matched {
			subchart, err := Unpack(files[name].Data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			subcharts = append(subcharts, subchart)
		} else if matched, _ := path.Match("charts/[^_.]*/"+MetadataFile, name); matched {
			subchart := filetree.Tree{}
			for other, file := range files {
				if within, ok := strings.CutPrefix(other, path.Dir(name)+"/"); ok {
					subchart[within] = file
				}
			}
			subcharts = append(subcharts, subchart)
		}
	}
	return subcharts, nil
}
