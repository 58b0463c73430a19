package images

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Cargo is what a bundle or a site needs in its mirrors.
type Cargo struct {
	// Routes are sorted by source.
	Routes []oci.Route
	// Warnings name images that only the user can complete, and Lacking those that a flag would.
	Warnings []string
	Lacking  []error
}

// ReadCargo reads the records in dir, which the user calls name. It renders nothing, so it needs no chart.
func ReadCargo(dir, name string, nodeOS []string) (Cargo, error) {
	if err := checkSystems(nodeOS); err != nil {
		return Cargo{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Cargo{}, noRecord(name)
	}
	defer root.Close()
	fsys := root.FS()
	inClusters, _ := fs.Glob(fsys, path.Join(site.ClustersDir, "*", record.ProvenanceFile)) // the pattern is sound
	var all []record.Image
	for _, file := range append(inClusters, record.ProvenanceFile) {
		relocation, err := record.ReadRelocation(fsys, path.Dir(file))
		if err != nil && !problem.Is(err) {
			return Cargo{}, noRecord(name)
		} else if err != nil {
			return Cargo{}, err
		}
		if len(nodeOS) > 0 {
			relocation.NodeOS = nodeOS
		}
		all = append(all, withSystems(relocation)...)
	}
	if len(all) == 0 {
		return Cargo{}, problem.New(problem.Position{File: name}, "takes no image from a mirror", "make it with --image-mirror FROM=TO")
	}
	slices.SortFunc(all, func(a, b record.Image) int {
		return strings.Compare(a.Source+" "+a.Image+" "+a.Doubt, b.Source+" "+b.Image+" "+b.Doubt)
	})
	var cargo Cargo
	for _, recorded := range slices.Compact(all) {
		source, sourceOK := image.Parse(recorded.Source)
		mirror, mirrorOK := image.Parse(recorded.Image)
		switch {
		case !sourceOK || !mirrorOK || source.Digest != mirror.Digest:
			return Cargo{}, problem.New(problem.Position{File: name}, "its record of images is damaged", "restore "+record.ProvenanceFile+" from Git, or make the bundle again")
		case recorded.Doubt != "":
			cargo.Warnings = append(cargo.Warnings, fmt.Sprintf("%s is not copied: %s; copy it to %s yourself", source, recorded.Doubt, mirror.Name()))
		case recorded.PerOS:
			cargo.Lacking = append(cargo.Lacking, errors.New(recorded.Source+": "+needsOS))
		default:
			cargo.Routes = append(cargo.Routes, oci.Route{Source: source, Mirror: mirror})
		}
	}
	return cargo, record.CheckSources(all)
}

func noRecord(name string) error {
	return problem.New(problem.Position{File: name}, "has no "+record.ProvenanceFile+" that can be read", "name a bundle or a site that aicr bundle wrote")
}

// withSystems leaves PerOS set only where no operating system is known.
func withSystems(relocation record.Relocation) []record.Image {
	var images []record.Image
	for _, recorded := range relocation.Images {
		if !recorded.PerOS || len(relocation.NodeOS) == 0 {
			images = append(images, recorded)
			continue
		}
		for _, system := range relocation.NodeOS {
			images = append(images, record.Image{Image: recorded.Image + "-" + system, Source: recorded.Source + "-" + system})
		}
	}
	return images
}
