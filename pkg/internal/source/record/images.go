package record

import (
	"fmt"
	"io/fs"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Relocation is the part of the provenance that says where a bundle's images come from.
type Relocation struct {
	// NodeOS names the nodes' possible operating systems, as in ubuntu24.04.
	NodeOS []string `yaml:"nodeOS,omitempty,flow"`
	Images []Image  `yaml:"images,omitempty"`
}

// Image is one that the bundle takes from a mirror. PerOS and Doubt are as in image.Mention.
type Image struct {
	Image  string `yaml:"image"`
	Source string `yaml:"source"`
	PerOS  bool   `yaml:"perOS,omitempty"`
	Doubt  string `yaml:"doubt,omitempty"`
}

// ReadRelocation reads it from the provenance of the bundle in dir.
func ReadRelocation(fsys fs.FS, dir string) (Relocation, error) {
	read, err := readProvenance(fsys, dir)
	return read.Relocation, err
}

// CheckSources refuses two sources for one repository of the mirror, whose tags would replace each other.
func CheckSources(images []Image) error {
	var problems problem.List
	sources := map[string]string{}
	for _, recorded := range images {
		source, _ := image.Parse(recorded.Source)
		mirror, _ := image.Parse(recorded.Image)
		if first, isTaken := sources[mirror.Name()]; isTaken && first != source.Name() {
			problems.Add(problem.Flag("image-mirror"), fmt.Sprintf("%s and %s would both be %s", first, source.Name(), mirror.Name()), "give each FROM a path of its own in the mirror")
		}
		sources[mirror.Name()] = source.Name()
	}
	return problems.Err()
}
