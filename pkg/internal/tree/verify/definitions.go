package verify

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// misspeltFields finds those of an Application that the API server drops in silence.
func misspeltFields(r *reporter, unit *model.Unit) {
	if unit.Definition == nil || (unit.Set == nil && unit.Parent != nil && unit.Parent.Index.Known.CRD("argoproj.io", "Application") != nil) {
		return // the CRD's schema knows better
	}
	faults := r.schemas.Dropped(unit.Definition.Whole())
	if unit.Parent == nil && unit.Set == nil { // it is no unit's object, so nothing else looks at its metadata
		faults = append(faults, slices.DeleteFunc(r.schemas.Check(schema.Request{Object: unit.Definition.Whole()}).Faults, func(f schema.Fault) bool { return f.Class != schema.UnknownField })...)
	}
	for _, fault := range faults {
		// What a template has is reported once, with its set. That leaves what a templatePatch adds.
		isTheSets := func(other schema.Fault) bool { return strings.HasSuffix(other.Field, ".template."+fault.Field) }
		if unit.Set == nil || !slices.ContainsFunc(r.faultsOfSet(*unit.Set), isTheSets) {
			r.reportSpec(unit, fault.Field, fault.Field+": "+fault.Message, fault.Remedy)
		}
	}
}

func (r *reporter) faultsOfSet(set model.Object) []schema.Fault {
	return r.schemas.Check(schema.Request{Object: set.Whole(), Digest: set.Digest}).Faults
}

// invalidMetadata is for an Application that is no other's object, and so is not examined. A root that is not checked may be a template.
func invalidMetadata(r *reporter, unit *model.Unit) {
	if unit.Release != nil || (unit.Set == nil && (unit.Parent != nil || len(unit.NotChecked) > 0 || len(unit.Spec.Sources) == 0)) {
		return
	}
	definition := object{Object: *unit.Definition, unit: unit, whole: sync.OnceValue(unit.Definition.Whole)}
	for _, fault := range r.schemas.Check(schema.Request{Object: definition.whole()}).Faults {
		if fault.Refused {
			r.reportFault(definition, fault)
		}
	}
}

// rootSetFaults is faults for the ApplicationSets among the roots, which are no unit's objects either. A patch of one lacks fields by design.
func rootSetFaults(class schema.Class) onTree {
	return func(r *reporter) {
		for _, installation := range slices.Sorted(maps.Keys(r.tree.RootObjects)) {
			for _, set := range r.tree.RootObjects[installation] {
				if !set.IsArgo("ApplicationSet") || !declared.IsWholeSpec(yamldoc.Lookup(set.Whole().Place.Node, "spec")) {
					continue
				}
				for _, fault := range r.faultsOfSet(set) {
					if fault.Class == class {
						name := "ApplicationSet " + set.Name
						r.addAt(r.unitOfSet(installation, set), r.writtenPlace(object{Object: set}, fault.Field),
							Finding{Object: name, Field: fault.Field, Message: name + ": " + fault.Field + ": " + fault.Message, Remedy: fault.Remedy})
					}
				}
			}
		}
	}
}

// unitOfSet returns the unit under which a set among the roots is reported: if possible, one in scope that it generates, or that stands in for those.
func (r *reporter) unitOfSet(installation string, set model.Object) *model.Unit {
	for _, unit := range r.tree.InScope() {
		standsIn := unit.Definition == nil && unit.Spec.Name == set.Name && unit.File == set.File
		if standsIn || (unit.Set != nil && unit.Set.Outline == set.Outline) {
			return unit
		}
	}
	return r.firstUnitOf(installation)
}

func (r *reporter) firstUnitOf(installation string) *model.Unit {
	i := slices.IndexFunc(r.tree.Units, func(unit *model.Unit) bool { return unit.Installation == installation })
	return r.tree.Units[max(i, 0)]
}
