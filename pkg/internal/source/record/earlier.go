package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/constraint"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Earlier is what a rerun needs to know of the bundle that it replaces.
type Earlier struct {
	Deployer string
	IsSite   bool
	// Settings is nil if the record is of a release that kept none.
	Settings []Setting
	// Inputs are hashes by name.
	Inputs      map[string]string
	Images      []Image
	OwnValues   []string
	Upgrades    []upgrades.Records
	Constraints []constraint.Constraint
	// These, like Settings, are those of both sides if the record has a merge conflict.
	Pins, Catalogues []fetch.Pin
	// PinsLost is set if the record is damaged or gone, and may have had pins.
	PinsLost bool
}

// HasData reports whether the bundle was made with files from under --data.
func (e Earlier) HasData() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(e.Inputs)), func(name string) bool { return strings.HasPrefix(name, "data:") })
}

const (
	// SiteInput is the name of a site file among the inputs.
	SiteInput = "site"
	// MergeRemedy is the way out of a merge conflict in generated files.
	MergeRemedy = "resolve the conflicts in the recipe and its files, then run again with --force, which keeps the pins of both branches"
)

// ReadEarlier returns the provenance of the bundle in dir, if there is one. It refuses
// a bundle of a later format, whose files it might misjudge, and unless lenient a damaged record.
func ReadEarlier(dir string, lenient bool) (Earlier, error) {
	return ReadEarlierIn(filetree.Confined(cmp.Or(dir, ".")), dir, lenient)
}

// ReadEarlierIn is ReadEarlier for files that stand for dir.
func ReadEarlierIn(files fs.FS, dir string, lenient bool) (Earlier, error) {
	at := problem.Position{File: filepath.Join(dir, ProvenanceFile)}
	text, err := fs.ReadFile(files, ProvenanceFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Earlier{PinsLost: differsFromListed(files, nil)}, nil
	}
	var ours, theirs provenance
	hasConflict := yamldoc.CheckConflict(at.File, text) != nil
	if hasConflict {
		first, second := yamldoc.Sides(text)
		err = errors.Join(yaml.Unmarshal(first, &ours), yaml.Unmarshal(second, &theirs))
	} else if err == nil {
		err = yaml.Unmarshal(text, &ours)
	}
	switch version := max(ours.FormatVersion, theirs.FormatVersion); {
	case ours.Kind == kind && version > formatVersion:
		return Earlier{}, problem.New(at, fmt.Sprintf("the bundle has format version %d, and this aicr knows up to %d", version, formatVersion), "upgrade aicr")
	case hasConflict && !lenient:
		return Earlier{}, problem.New(at, "has a Git merge conflict", MergeRemedy)
	case err != nil && !lenient:
		return Earlier{}, problem.New(at, "is damaged, so its pins cannot be checked", "restore it from Git, or pass --force and --update-pins to replace it")
	}
	// A record that has lost its start or its end is still YAML.
	isDamaged := err != nil || ((ours.Kind != kind || (!hasConflict && len(ours.Pins) == 0)) && differsFromListed(files, text))
	earlier := Earlier{
		Deployer: ours.Deployer, Settings: append(ours.Settings, theirs.Settings...), Inputs: map[string]string{}, Images: ours.Images, OwnValues: ours.OwnValues,
		Pins: slices.Concat(ours.Pins, theirs.Pins), Catalogues: slices.Concat(ours.Catalogues, theirs.Catalogues), Upgrades: ours.Upgrades, Constraints: ours.Constraints, PinsLost: isDamaged,
	}
	for _, i := range ours.Inputs {
		earlier.Inputs[i.Name] = i.SHA256
	}
	earlier.IsSite = earlier.Inputs[SiteInput] != ""
	return earlier, nil // a lenient caller learns of the damage by PinsLost
}

// differsFromListed reports whether the checksums.txt among files knows of another provenance.yaml than this.
func differsFromListed(files fs.FS, provenance []byte) bool {
	text, _ := fs.ReadFile(files, ChecksumsFile) // no list is an empty one
	sums, _ := ParseChecksums(text)
	return sums[ProvenanceFile] != nil && !sums.Matches(ProvenanceFile, provenance)
}
