package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// guardLine matches the actions that Wrap puts around a custom resource.
var guardLine = regexp.MustCompile(`(?m)^\{\{ (if|end) .*\n`)

// Unwrap returns what a template that Wrap made renders to, where its kind is served.
func Unwrap(template []byte) []byte {
	if bytes.HasSuffix(template, []byte(endOfGuard)) {
		template = guardLine.ReplaceAll(template, nil)
	}
	return bytes.ReplaceAll(template, []byte(escape("{{")), []byte("{{"))
}

// WrappedCRDs returns the CRDs in a chart whose templates Wrap made.
func WrappedCRDs(chart filetree.Tree) ([]Object, error) {
	var crds []Object
	for _, name := range chart.Paths() {
		if !strings.HasPrefix(name, "templates/customresourcedefinition-") {
			continue
		}
		objects, err := ParseLeniently(name, Unwrap(chart[name].Data))
		if err != nil {
			return nil, err
		}
		crds = append(crds, objects...)
	}
	return crds, nil
}
