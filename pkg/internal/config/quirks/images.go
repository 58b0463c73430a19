package quirks

import "github.com/aicr-bundler/aicr/pkg/internal/kube/image"

// Images is what is known of images whose tags are completed at run time.
type Images struct {
	Finder image.Finder `yaml:"operands"`
	// Systems has, for a value of the criterion os, the names that the nodes' system may have in a tag.
	Systems map[string][]string `yaml:"systems"`
}
