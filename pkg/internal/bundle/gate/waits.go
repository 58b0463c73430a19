// Package gate makes the Job that waits until a component is ready, for the kinds whose health no deployer knows.
package gate

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Wait is for a field to have a value in one object or, without a Name, in all that Labels select, of which there must be one.
type Wait struct {
	APIVersion, Kind string
	// Namespace is by default the gate's own.
	Namespace, Name, Labels string
	// Field is a JSONPath without its braces and its first dot. If it is empty, the object need only exist.
	Field, Value string
}

func (w Wait) String() string {
	subject := w.Kind + " " + w.Name
	if w.Name == "" {
		subject = "every " + w.Kind
	}
	if w.Labels != "" {
		subject += " with " + w.Labels
	}
	if w.Field == "" {
		return subject + " to exist"
	}
	return subject + " to have " + w.Field + "=" + w.Value
}

func waitFor(row quirks.ReadyKind, name string) Wait {
	return Wait{APIVersion: row.APIVersion, Kind: row.Kind, Name: name, Field: row.Field, Value: row.Value}
}

// ForObjects returns a wait for each object of a kind that says when it is ready.
func ForObjects(ready quirks.Readiness, objects []manifest.Object) (waits []Wait) {
	for _, object := range objects {
		if row, isKnown := ready.Of(object.APIVersion, object.Kind); isKnown && object.Name != "" && !object.StaysHook() {
			waits = append(waits, waitFor(row, object.Name))
		}
	}
	return waits
}

// ForChart returns a wait for each such object that a known chart makes with the given values.
func ForChart(ready quirks.Readiness, chart quirks.Quirk, values fields.Object) (waits []Wait) {
	for _, made := range chart.Makes {
		if row, _ := ready.Of("", made.Kind); quirks.Holds(made.When, made.Unless, values, nil) {
			waits = append(waits, waitFor(row, made.Name))
		}
	}
	return waits
}

// Join adds to the waits for a component's own objects those that its readiness.yaml asserts. An assertion that names no
// object is about the component's own of that kind, if it has any. If it is known to have none, it would wait for ever, and is left out.
func Join(own, asserted []Wait, ready quirks.Readiness, isAllKnown bool) []Wait {
	all := slices.Clone(own)
	for _, wait := range asserted {
		_, isKnownKind := ready.Of(wait.APIVersion, wait.Kind)
		named := slices.DeleteFunc(slices.Clone(own), func(w Wait) bool { return w.Kind != wait.Kind || w.APIVersion != wait.APIVersion })
		if wait.Name+wait.Labels != "" || (len(named) == 0 && (!isKnownKind || !isAllKnown)) {
			named = []Wait{wait}
		}
		for _, one := range named {
			one.Field, one.Value = wait.Field, wait.Value
			all = append(all, one)
		}
	}
	slices.SortFunc(all, func(a, b Wait) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Namespace, b.Namespace))
	})
	return slices.Compact(all)
}
