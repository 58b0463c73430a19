package helmchart

import (
	"cmp"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// DependencyNames returns the names or aliases that a chart's lock file lists, or else its
// metadata, and the names of the subcharts that it holds. What cannot be read is left out.
func DependencyNames(files filetree.Tree) (listed, held []string) {
	lockName, lock, _ := readLock(files)
	if metadata, err := Metadata(files); lockName == "" && err == nil {
		lock.Dependencies = metadata.Dependencies
	}
	for _, dependency := range lock.Dependencies {
		listed = append(listed, cmp.Or(dependency.Alias, dependency.Name))
	}
	packed, _ := subcharts(files)
	for _, inner := range packed {
		held = append(held, inner.Name)
	}
	return listed, held
}
