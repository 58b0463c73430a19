package quirks

import (
	_ "embed"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
)

//go:embed images.yaml
var imageTable []byte

// Images is what is known of images whose tags are completed at run time.
type Images struct {
	Finder image.Finder `yaml:"operands"`
	// Systems has, for a value of the criterion os, the names that the nodes' system may have in a tag.
	Systems map[string][]string `yaml:"systems"`
}

// LoadImages returns the quirks of images.
func LoadImages() (Images, error) {
	var known Images
	err := yaml.Unmarshal(imageTable, &known)
	return known, err
}
