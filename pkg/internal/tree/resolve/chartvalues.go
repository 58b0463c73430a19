package resolve

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// chartValues reads the values of one chart in a kustomization.
type chartValues struct {
	lookup *lookup
	// files are those of at, as Kustomize sees them.
	at    checkout.Folder
	files fs.FS
	// dir is the kustomization's folder, and defaults is where Kustomize finds the chart's values.yaml.
	dir, defaults string
	chart         *loadedChart

	// read lists the files that were read, and outside is one of them that lies outside dir.
	read    []string
	outside string
}

// merged returns what Kustomize hands to Helm: one file, with the inline values merged in, and then the additional ones.
func (c *chartValues) merged(ctx context.Context, entry types.HelmChart) (*helmValues, error) {
	if !slices.Contains([]string{"", "override", "merge", "replace"}, entry.ValuesMerge) {
		return nil, fmt.Errorf("the chart %s has valuesMerge: %s, which is none of override, merge and replace", entry.Name, entry.ValuesMerge)
	}
	values := newHelmValues()
	text, err := c.first(ctx, entry)
	if err == nil {
		err = c.lookup.mergeText(ctx, values, checkout.Folder{}, cmp.Or(entry.ValuesFile, "values.yaml"), text)
	}
	for i := 0; i < len(entry.AdditionalValuesFiles) && err == nil; i++ {
		if text, err = c.load(ctx, entry.AdditionalValuesFiles[i]); err == nil {
			err = c.lookup.mergeText(ctx, values, checkout.Folder{}, entry.AdditionalValuesFiles[i], text)
		}
	}
	return values, err
}

// first merges with Kustomize's own code, which unlike Helm drops a null rather than passing it on.
func (c *chartValues) first(ctx context.Context, entry types.HelmChart) ([]byte, error) {
	if entry.ValuesMerge == "replace" && len(entry.ValuesInline) > 0 {
		return yaml.Marshal(entry.ValuesInline)
	}
	text, err := c.load(ctx, entry.ValuesFile)
	if err != nil || len(entry.ValuesInline) == 0 {
		return text, err
	}
	lower, lowerErr := kyaml.Parse(string(text))
	upper, upperErr := kyaml.FromMap(entry.ValuesInline)
	if err := cmp.Or(lowerErr, upperErr); err != nil {
		return nil, fmt.Errorf("Kustomize cannot merge valuesInline with %s: %w", cmp.Or(entry.ValuesFile, c.defaults), err) //nolint:staticcheck // Kustomize is a name
	}
	if entry.ValuesMerge == "merge" {
		lower, upper = upper, lower
	}
	both, err := merge2.Merge(upper, lower.Copy(), kyaml.MergeOptions{})
	var values map[string]any
	if err == nil {
		values, err = both.Map()
	}
	if err != nil {
		return nil, fmt.Errorf("valuesInline of the chart %s: %s", entry.Name, kustomize.WithoutContents(err.Error()))
	}
	return yaml.Marshal(values)
}

// load reads a value file or, with no name, the chart's own.
func (c *chartValues) load(ctx context.Context, file string) (text []byte, err error) {
	name, at := path.Join(c.dir, file), c.at
	switch defaults, hasDefaults := c.chart.files["values.yaml"]; {
	case strings.Contains(file, "://"):
		if text, err = c.lookup.session.fetcher.File(ctx, file); err != nil {
			return nil, err
		}
		return text, vet(checkout.Folder{}, path.Base(file), text)
	case file == "" && !hasDefaults:
		return nil, fmt.Errorf("%w: Kustomize needs a valuesFile, or else %s", model.ErrBadPath, c.defaults)
	case file == "":
		name, at, text = c.defaults, checkout.Folder{}, defaults.Data
	default:
		if text, err = yamldoc.ReadFile(c.files, name); err != nil {
			return nil, cmp.Or(git.AbsentSubmodule(err), fmt.Errorf("%w: the value file %s cannot be read", model.ErrBadPath, name))
		}
		c.read = append(c.read, name)
	}
	if _, isWithin := filetree.Below(c.dir, name); !isWithin {
		c.outside = name
	}
	return text, cmp.Or(git.Withheld(name, text), vet(at, name, text))
}
