package render

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// Attempt is what comes of one render. One that failed may hold a part.
type Attempt struct {
	Objects []Object
	// Dropped are those that Helm leaves out, since they name a hook that it does not know.
	Dropped []Object
	Err     error
	// hasDrawn is as in helmchart.Output.
	hasDrawn bool
}

// Comparison is Helm 4's render, and how it differs from Helm 3's.
type Comparison struct {
	Attempt
	Differences []helmchart.Difference
}

// Mark takes in a second render by the same means.
func (a *Attempt) Mark(again Attempt) {
	for i := range min(len(a.Objects), len(again.Objects)) {
		if a.Objects[i].Digest != again.Objects[i].Digest {
			a.Objects[i].Again = again.Objects[i].Outline
		}
	}
	if a.Err == nil {
		a.Err = again.Err
	}
}

// Differences compares the renders of Helm 3 and Helm 4. It leaves out the fields that are marked as unstable in the first.
func Differences(helm3, helm4 Attempt) []helmchart.Difference {
	return changes(helm3, helm4).having(func(sign) bool { return true })
}

// change is a difference, with the values of its fields in place of their paths.
type change struct {
	helmchart.Difference
	values []fields.Difference
}

type changeList []change

func changes(helm3, helm4 Attempt) (found changeList) {
	whole := func(difference helmchart.Difference) { found = append(found, change{Difference: difference}) }
	if helm3.Err != nil || helm4.Err != nil {
		if helm4.Err == nil {
			whole(helmchart.Difference{Only: helmchart.Helm4})
		} else if helm3.Err == nil {
			whole(helmchart.Difference{Only: helmchart.Helm3, Failure: helm4.Err})
		}
		return found
	}
	dropped, added := helm3.Objects, helm4.Objects
	// An object whose name differs too is known by its template.
	for _, keyOf := range []func(Object) pairKey{
		func(o Object) pairKey { return pairKey{o.Group(), o.Kind, o.Namespace, o.Name} },
		func(o Object) pairKey { return pairKey{o.Group(), o.Kind, o.File} },
	} {
		dropped, added = pair(dropped, added, keyOf, func(old, current Object) {
			if changed := changedFields(old, current); len(changed) > 0 {
				found = append(found, change{helmchart.Difference{Object: old.Outline, File: old.File}, changed})
			}
		})
	}
	for _, object := range dropped {
		whole(helmchart.Difference{Only: helmchart.Helm3, Object: object.Outline, File: object.File})
	}
	for _, object := range added {
		whole(helmchart.Difference{Only: helmchart.Helm4, Object: object.Outline, File: object.File})
	}
	return found
}

type pairKey [4]string

// pair calls both with the objects that have equal keys, in order, and returns those that are left.
func pair(old, current []Object, keyOf func(Object) pairKey, both func(old, current Object)) (onlyOld, onlyCurrent []Object) {
	waiting := map[pairKey][]int{}
	for i, object := range current {
		waiting[keyOf(object)] = append(waiting[keyOf(object)], i)
	}
	onlyCurrent = slices.Clone(current)
	for _, object := range old {
		if partners := waiting[keyOf(object)]; len(partners) > 0 {
			both(object, current[partners[0]])
			waiting[keyOf(object)], onlyCurrent[partners[0]] = partners[1:], Object{}
		} else {
			onlyOld = append(onlyOld, object)
		}
	}
	return onlyOld, slices.DeleteFunc(onlyCurrent, func(o Object) bool { return o.Outline == nil })
}

func changedFields(old, current Object) (changed []fields.Difference) {
	if old.Digest == current.Digest {
		return nil
	}
	before := map[string]any(old.Whole().Fields())
	var unstable []fields.Difference
	if old.Again != nil {
		unstable = fields.Differences(nil, before, map[string]any(old.Again.Whole().Fields()))
	}
	for _, difference := range fields.Differences(nil, before, map[string]any(current.Whole().Fields())) {
		if !slices.ContainsFunc(unstable, func(random fields.Difference) bool { return explains(random, difference) }) {
			changed = append(changed, difference)
		}
	}
	return changed
}

// explains reports whether a difference lies in an unstable field, or is a new key in a map that gets another each time.
func explains(unstable, difference fields.Difference) bool {
	if unstable.Old == nil && difference.Old == nil {
		return difference.Path.IsWithin(unstable.Path[:len(unstable.Path)-1])
	}
	return difference.Path.IsWithin(unstable.Path)
}
