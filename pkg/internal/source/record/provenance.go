// Package record reads and writes what a bundle says of itself: checksums.txt,
// which lists its files, and provenance.yaml, which says what it was made from.
// Neither holds a time or a local path, so the same input gives the same bytes anywhere.
package record

import (
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// ProvenanceFile lies at the top of a bundle.
	ProvenanceFile = "provenance.yaml"

	kind          = "BundleProvenance"
	formatVersion = 1
)

type provenance struct {
	Kind          string      `yaml:"kind"`
	FormatVersion int         `yaml:"formatVersion"`
	Deployer      string      `yaml:"deployer"`
	Settings      []Setting   `yaml:"settings"`
	Inputs        []input     `yaml:"inputs"`
	Pins          []fetch.Pin `yaml:"pins,omitempty"`
	Relocation    `yaml:",inline"`
}

type input struct {
	Name   string `yaml:"name"`
	SHA256 string `yaml:"sha256"`
}

// Provenance returns a provenance.yaml for inputs, given as hashes by name.
func Provenance(marker, deployer string, settings []Setting, inputs map[string]string, pins []fetch.Pin, relocation Relocation) ([]byte, error) {
	out := provenance{Kind: kind, FormatVersion: formatVersion, Deployer: deployer, Settings: settings, Pins: pins, Relocation: relocation}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		out.Inputs = append(out.Inputs, input{Name: name, SHA256: inputs[name]})
	}
	return yamldoc.Encode(marker, out)
}
