// Package record reads and writes what a bundle says of itself: checksums.txt,
// which lists its files, and provenance.yaml, which says what it was made from.
// Neither holds a time or a local path, so the same input gives the same bytes anywhere.
package record

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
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
	Inputs        []input     `yaml:"inputs"`
	Pins          []fetch.Pin `yaml:"pins,omitempty"`
}

type input struct {
	Name   string `yaml:"name"`
	SHA256 string `yaml:"sha256"`
}

// Provenance returns a provenance.yaml for inputs, given as hashes by name.
func Provenance(marker, deployer string, inputs map[string]string, pins []fetch.Pin) ([]byte, error) {
	out := provenance{Kind: kind, FormatVersion: formatVersion, Deployer: deployer, Pins: pins}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		out.Inputs = append(out.Inputs, input{Name: name, SHA256: inputs[name]})
	}
	return yamldoc.Encode(marker, out)
}

// Earlier is what a rerun needs to know of the bundle that it replaces.
type Earlier struct {
	Deployer string
	IsSite   bool
	Pins     []fetch.Pin
}

// SiteInput is the name of a site file among the inputs.
const SiteInput = "site"

// ReadEarlier returns the provenance of the bundle in dir, if there is one. It refuses
// a bundle of a later format, whose files it might misjudge. With lenient, a
// damaged record counts as none.
func ReadEarlier(dir string, lenient bool) (Earlier, error) {
	at := problem.Position{File: filepath.Join(dir, ProvenanceFile)}
	text, err := os.ReadFile(at.File)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Earlier{}, nil
	}
	var found provenance
	if err == nil {
		err = yaml.Unmarshal(text, &found)
	}
	switch {
	case found.Kind == kind && found.FormatVersion > formatVersion:
		return Earlier{}, problem.New(at, fmt.Sprintf("the bundle has format version %d, and this aicr knows up to %d", found.FormatVersion, formatVersion), "upgrade aicr")
	case err != nil && !lenient:
		return Earlier{}, problem.New(at, "is damaged, so its pins cannot be checked", "restore it from Git, or pass --force to replace it")
	}
	isSite := slices.ContainsFunc(found.Inputs, func(i input) bool { return i.Name == SiteInput })
	return Earlier{Deployer: found.Deployer, IsSite: isSite, Pins: found.Pins}, nil
}
