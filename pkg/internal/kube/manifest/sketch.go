package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Placeholder stands for an action in what WithoutActions returns.
const Placeholder = "TEMPLATED"

var (
	action      = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$\{[^}\n]*\}`)
	onlyActions = regexp.MustCompile(`(?m)^(?:[ \t]*` + Placeholder + `)+[ \t]*$`)
)

// WithoutActions makes of a template, be it Go's, Jinja's or a shell's, what is most often YAML of the same lines.
func WithoutActions(template []byte) []byte {
	return onlyActions.ReplaceAll(action.ReplaceAllFunc(template, func(found []byte) []byte {
		lineEnds := bytes.Repeat([]byte("\n"), bytes.Count(found, []byte("\n")))
		if bytes.Contains(found, []byte("nindent")) {
			return lineEnds // what it prints starts on the next line
		}
		return append([]byte(Placeholder), lineEnds...)
	}), nil)
}

// Sketches returns the objects that can be made out in a manifest, a patch or a template, each with its lines.
func Sketches(name string, text []byte) []Object {
	objects, _ := ParseLeniently(name, WithoutActions(yamldoc.Normalize(text))) // what cannot be made out is left out
	return objects
}

// Likeliest returns the sketch that a field of a rendered object most likely comes from.
// Names may have gained a prefix or a suffix, and a patch that sets the field wins over its base.
func Likeliest(sketches []Object, rendered Object, field string) (best Object, found bool) {
	steps := Steps(field)
	wanted, _ := Follow(rendered.Place.Node, steps)
	var bestRank []int
	for _, sketch := range sketches {
		if sketch.Kind != rendered.Kind {
			continue
		}
		parts := strings.Split(sketch.Name, Placeholder)
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(rendered.Name, part) }) {
			continue
		}
		node, _ := Follow(sketch.Place.Node, steps)
		rank := []int{len(strings.Join(parts, ""))}
		for _, holds := range []bool{node != nil, node != nil && wanted != nil && node.Value == wanted.Value, sketch.Namespace == rendered.Namespace} {
			if rank = append(rank, 0); holds {
				rank[len(rank)-1] = 1
			}
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = sketch, rank
		}
	}
	return best, bestRank != nil
}
