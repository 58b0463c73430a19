package diff

import (
	"fmt"
	"slices"
	"strings"
)

// The names of hazards.
const (
	immutable   = "immutable"
	recreate    = "recreate"
	crd         = "crd"
	namespace   = "namespace"
	versionSkew = "version-skew"
)

// AnyHazard stands for every name.
const AnyHazard = "any"

// HazardNames returns the names, in the order in which hazards are reported.
func HazardNames() []string { return []string{immutable, recreate, crd, namespace, versionSkew} }

// Hazard is a change that will fail, or destroy more than it seems to.
type Hazard struct {
	Name string `json:"name"`
	Place
	// Object is zero for a hazard of the whole Application.
	Object  Object `json:"object,omitzero"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// Has reports whether there is a hazard of one of the names.
func (r *Report) Has(names []string) bool {
	return slices.ContainsFunc(r.Hazards, func(h Hazard) bool { return slices.Contains(names, h.Name) || slices.Contains(names, AnyHazard) })
}

func (c Change) hazard(name, message, remedy string) Hazard {
	return Hazard{Name: name, Place: c.Place, Object: c.Object, Message: message, Remedy: remedy}
}

// firstFew lists the start of what may be a long list.
func firstFew[T any](items []T) string {
	const few = 3
	return abridged(items, few)
}

func abridged[T any](items []T, most int) string {
	texts := make([]string, min(len(items), most))
	for i := range texts {
		texts[i] = fmt.Sprint(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(items)-most)
	}
	return strings.Join(texts, ", ")
}
