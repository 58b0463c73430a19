// Package registry reads registry.yaml, which says for each component what
// recipes leave out: its defaults, and where in its values things belong.
package registry

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// FileName is where the registry is looked for.
const FileName = "registry.yaml"

// Registry holds entries by component name. An absent one is empty.
type Registry map[string]Entry

type document struct {
	yamldoc.Open
	Kind       string  `yaml:"kind"`
	APIVersion string  `yaml:"apiVersion"`
	Metadata   ignored `yaml:"metadata"`
	Components []Entry `yaml:"components"`
}

// Load reads the registry.yaml of each layer of folders. A higher layer's entry replaces a lower one's whole.
func Load(folders *input.Folders) (Registry, error) {
	files, err := folders.ReadLayers(FileName)
	var problems problem.List
	problems.Collect(err)
	registry := Registry{}
	for _, file := range slices.Backward(files) {
		layer, err := parse(file)
		problems.Collect(err)
		maps.Copy(registry, layer)
	}
	return registry, problems.Err()
}

func parse(file input.File) (Registry, error) {
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if err != nil {
		return nil, err
	}
	if err := input.CheckHeader(place, "ComponentRegistry"); err != nil {
		return nil, err
	}
	var read document
	var problems problem.List
	problems.Collect(yamldoc.Decode(place, &read))
	registry := make(Registry, len(read.Components))
	for _, entry := range read.Components {
		if first, repeated := registry[entry.Name]; repeated {
			problems.Add(entry.Place.Position(), fmt.Sprintf("duplicate entry %q, first at %s", entry.Name, first.Place.Position()), "keep one")
		}
		problems.Collect(entry.ArgoCD.SyncRetry.check())
		entry.document = place
		registry[entry.Name] = entry
	}
	return registry, problems.Err()
}
