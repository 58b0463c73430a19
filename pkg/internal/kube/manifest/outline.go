package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// fieldSet names the fields of a map, or of each map in a list. A nil set is the whole value.
type fieldSet map[string]fieldSet

// Outline returns the object with its text, but with only those nodes that place it: its annotations and
// generateName, and what a CRD serves. Nodes take about ten times the memory of their text.
func (o Object) Outline() Object {
	if o.text == "" {
		return o
	}
	kept := fieldSet{"metadata": {"annotations": nil, "generateName": nil}}
	if _, _, isCRD := o.Defines(); isCRD {
		kept["spec"] = fieldSet{"group": nil, "scope": nil, "names": {"kind": nil}, "versions": {"name": nil, "served": nil}}
	}
	o.Place.Node, o.isOutline = kept.of(o.Place.Node), true
	return o
}

func (f fieldSet) of(node *yaml.Node) *yaml.Node {
	if f == nil {
		return node
	}
	cut := *node
	cut.Content = nil
	for _, item := range yamldoc.Items(node) {
		cut.Content = append(cut.Content, f.of(item))
	}
	for key, value := range yamldoc.Entries(node) {
		if within, isKept := f[key.Value]; isKept {
			cut.Content = append(cut.Content, key, within.of(value))
		}
	}
	cut.Content = slices.Clip(cut.Content)
	return &cut
}

// Whole undoes Outline, by parsing the text again. Any other object is returned as it is.
func (o Object) Whole() Object {
	if !o.isOutline {
		return o
	}
	place, _ := yamldoc.ParseOne(o.Place.File, []byte(o.text), yamldoc.Lenient) // it was parsed before
	if offset := o.Place.Node.Line - place.Node.Line; offset != 0 {
		moved := map[*yaml.Node]bool{}
		yamldoc.Visit(place.Node, func(node *yaml.Node) {
			if !moved[node] {
				node.Line, moved[node] = node.Line+offset, true
			}
		})
	}
	o.Place, o.isOutline = place, false
	return o
}
