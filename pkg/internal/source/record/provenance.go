// Package record reads and writes what a bundle says of itself: checksums.txt,
// which lists its files, and provenance.yaml, which says what it was made from.
// Neither holds a time or a local path, so the same input gives the same bytes anywhere.
package record

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/constraint"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// ProvenanceFile lies at the top of a bundle.
	ProvenanceFile = "provenance.yaml"

	kind          = "BundleProvenance"
	formatVersion = 1
)

// Provenance is what a bundle was made from.
type Provenance struct {
	Deployer string
	Settings []Setting
	// Inputs are hashes by name.
	Inputs   map[string]string
	Clusters []Cluster
	Pins     []fetch.Pin
	// Catalogues are the pins of the Git sources under --data.
	Catalogues  []fetch.Pin
	Upgrades    []upgrades.Records
	Constraints []constraint.Constraint
	Relocation  Relocation
	// OwnValues are, as component:path, the keys that the user's files add to or change in a catalogue.
	OwnValues []string
}

// provenance is the file's form.
type provenance struct {
	Kind          string                  `yaml:"kind"`
	FormatVersion int                     `yaml:"formatVersion"`
	Deployer      string                  `yaml:"deployer"`
	Settings      []Setting               `yaml:"settings"`
	Inputs        []input                 `yaml:"inputs"`
	Clusters      []Cluster               `yaml:"clusters,omitempty"`
	Pins          []fetch.Pin             `yaml:"pins,omitempty"`
	Catalogues    []fetch.Pin             `yaml:"catalogues,omitempty"`
	Upgrades      []upgrades.Records      `yaml:"upgrades,omitempty"`
	Constraints   []constraint.Constraint `yaml:"constraints,omitempty"`
	OwnValues     []string                `yaml:"ownValues,omitempty"`
	Relocation    `yaml:",inline"`
}

type input struct {
	Name   string `yaml:"name"`
	SHA256 string `yaml:"sha256"`
}

// Encode returns a provenance.yaml.
func (p Provenance) Encode(marker string) ([]byte, error) {
	out := provenance{Kind: kind, FormatVersion: formatVersion, Deployer: p.Deployer, Settings: p.Settings, Clusters: p.Clusters, Pins: p.Pins, Relocation: p.Relocation}
	out.OwnValues, out.Catalogues, out.Upgrades, out.Constraints = p.OwnValues, p.Catalogues, p.Upgrades, p.Constraints
	for _, name := range slices.Sorted(maps.Keys(p.Inputs)) {
		out.Inputs = append(out.Inputs, input{Name: name, SHA256: p.Inputs[name]})
	}
	return yamldoc.Encode(marker, out)
}

func readProvenance(fsys fs.FS, dir string) (provenance, error) {
	name := path.Join(dir, ProvenanceFile)
	text, err := fs.ReadFile(fsys, name)
	if err != nil {
		return provenance{}, err
	}
	var read provenance
	if yaml.Unmarshal(text, &read) != nil || read.Kind != kind {
		return provenance{}, problem.New(problem.Position{File: name}, "is damaged", "restore it from Git, or make the bundle again")
	}
	return read, nil
}
