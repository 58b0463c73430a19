package manifest

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// WrappedCRDs returns the CRDs in a chart whose templates Wrap made.
func WrappedCRDs(chart filetree.Tree) ([]Object, error) {
	var crds []Object
	for _, name := range chart.Paths() {
		if !strings.HasPrefix(name, "templates/customresourcedefinition-") {
			continue
		}
		objects, err := ParseLeniently(name, []byte(strings.ReplaceAll(string(chart[name].Data), escape("{{"), "{{")))
		if err != nil {
			return nil, err
		}
		crds = append(crds, objects...)
	}
	return crds, nil
}
