// Package registry reads registry.yaml, which gives components their defaults,
// their aliases, their scheduling paths and their validations.
package registry

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// FileName is where the registry is looked for.
const FileName = "registry.yaml"

// Registry holds entries by component name. An absent one is empty.
type Registry map[string]Entry

// Entry is what the registry knows of one component.
type Entry struct {
	yamldoc.Open
	Name    string   `yaml:"name"`
	Aliases []string `yaml:"valueOverrideKeys"`
	Helm    struct {
		yamldoc.Open
		Repository string `yaml:"defaultRepository"`
		Chart      string `yaml:"defaultChart"`
		Version    string `yaml:"defaultVersion"`
		Namespace  string `yaml:"defaultNamespace"`
		Digest     string `yaml:"defaultDigest"` // of later AICR releases; provenance.yaml pins instead
	} `yaml:"helm"`
	Kustomize struct {
		yamldoc.Open
		Source string `yaml:"defaultSource"`
		Path   string `yaml:"defaultPath"`
		Tag    string `yaml:"defaultTag"`
	} `yaml:"kustomize"`
	NodeScheduling struct {
		yamldoc.Open
		System         NodeClass `yaml:"system"`
		Accelerated    NodeClass `yaml:"accelerated"`
		NodeCountPaths []string  `yaml:"nodeCountPaths"`
	} `yaml:"nodeScheduling"`
	PodScheduling struct {
		yamldoc.Open
		Workload struct {
			yamldoc.Open
			SelectorPaths []string `yaml:"workloadSelectorPaths"`
		} `yaml:"workload"`
	} `yaml:"podScheduling"`
	Validations []Validation  `yaml:"validations"`
	Place       yamldoc.Place `yaml:"-"`
}

// NodeClass lists where a chart takes the scheduling values for a class of nodes.
type NodeClass struct {
	yamldoc.Open
	SelectorPaths   []string `yaml:"nodeSelectorPaths"`
	TolerationPaths []string `yaml:"tolerationPaths"`
	TaintTextPaths  []string `yaml:"taintStrPaths"`
	TaintPaths      []string `yaml:"taintPaths"` // without effect, as in AICR
}

// Validation is a check that applies under certain criteria.
type Validation struct {
	yamldoc.Open
	Function   string              `yaml:"function"`
	Severity   string              `yaml:"severity"`
	Conditions map[string][]string `yaml:"conditions"`
	Message    string              `yaml:"message"`
}

// Load reads the first registry.yaml in folders, if there is one.
func Load(folders *input.Folders) (Registry, error) {
	if !folders.Has(FileName) {
		return Registry{}, nil
	}
	file, err := folders.Read(FileName)
	if err != nil {
		return nil, err
	}
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if err != nil {
		return nil, err
	}
	if err := input.CheckHeader(place, "ComponentRegistry"); err != nil {
		return nil, err
	}
	var document struct {
		yamldoc.Open
		Components []Entry `yaml:"components"`
	}
	var problems problem.List
	problems.Collect(yamldoc.Decode(place, &document))
	registry := make(Registry, len(document.Components))
	for _, entry := range document.Components {
		if first, repeated := registry[entry.Name]; repeated {
			problems.Add(entry.Place.Position(), fmt.Sprintf("duplicate entry %q, first at %s", entry.Name, first.Place.Position()), "keep one")
		}
		registry[entry.Name] = entry
	}
	return registry, problems.Err()
}
