// Package profile is a recipe's record of the profile that it was composed with.
package profile

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// MetadataKey is where a recipe's metadata holds the record.
	MetadataKey = "selectedProfile"
	// Presence is the owned path that stands for a component's being deployed.
	Presence = "enabled"
	// ExternalAdvertiser says that something outside the recipe offers the GPUs to the kubelet.
	ExternalAdvertiser = "external"
)

// Selected is a profile, the value that was chosen for it, and what that decides.
type Selected struct {
	yamldoc.Open `yaml:"-"`
	Name         string `yaml:"name"`
	Value        string `yaml:"value"`
	Advertiser   string `yaml:"advertiser,omitempty"`
	// OwnedPaths are dotted paths by component.
	OwnedPaths map[string][]string `yaml:"ownedPaths"`
}

func (s Selected) String() string { return s.Name + "=" + s.Value }

// Read returns the record in a recipe's metadata, or the zero one.
func Read(file string, metadata *yaml.Node) (Selected, error) {
	var selected Selected
	record := yamldoc.Lookup(metadata, MetadataKey)
	if record == nil || record.Kind != yaml.MappingNode {
		return selected, nil // metadata may hold anything
	}
	err := yamldoc.Decode(yamldoc.Place{File: file, Node: record}, &selected)
	return selected, err
}

// ParseChoice reads name=value. Its error has no position.
func ParseChoice(text string) (name, value string, err error) {
	if name, value, _ = strings.Cut(text, "="); name == "" || value == "" {
		err = problem.New(problem.Position{}, "the profile "+text+" is not name=value", "write it like gpuStack=operator-managed")
	}
	return name, value, err
}
