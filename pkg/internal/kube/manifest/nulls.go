package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// HoldsNull reports whether the object is a custom resource with a null in it.
// Client-side apply drops such a null, and server-side apply may refuse it.
func (o Object) HoldsNull() bool {
	if !IsCustom(o.Group()) {
		return false
	}
	found := false
	for key, field := range yamldoc.Entries(o.Place.Node) {
		if key.Value != "metadata" && key.Value != "status" {
			yamldoc.Visit(field, func(node *yaml.Node) { found = found || yamldoc.IsNull(node) })
		}
	}
	return found
}

// HoldsNulls is HoldsNull for any object of a rendered document.
func HoldsNulls(document []byte) bool {
	objects, _ := ParseLeniently("", document) // what does not parse is not applied
	return slices.ContainsFunc(objects, Object.HoldsNull)
}
