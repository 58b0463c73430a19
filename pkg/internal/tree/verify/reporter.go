package verify

import (
	"cmp"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// reporter is what a rule's function reports through, and asks about the tree.
type reporter struct {
	*verifier
	row *row
	// item is the place of the subject among its like, and part that of what is reported within the subject.
	item, part int
	found      *[]placedFinding
}

type placedFinding struct {
	Finding
	order [6]int
}

// applies reports whether the rule is for a unit and can check it. If a need is unmet, it says so.
func (r *reporter) applies(unit *model.Unit) bool {
	if !r.row.For.Includes(r.tree, unit) || unit.Scope == model.Aside {
		return false
	}
	for _, need := range r.row.needs {
		if unmet := need(r.verifier, unit); unmet != nil {
			if unmet.what != "" {
				r.add(unit, "", Finding{Severity: Warning, Rule: NotChecked, Message: "not checked: " + unmet.what, Remedy: unmet.remedy})
			}
			return false
		}
	}
	return true
}

// report adds a finding about file, which is by default the unit's own.
func (r *reporter) report(unit *model.Unit, file, message, remedy string) {
	r.add(unit, file, Finding{Message: message, Remedy: remedy})
}

// reportSpec adds a finding about a field of an Application.
func (r *reporter) reportSpec(unit *model.Unit, field, message, remedy string) {
	r.addAt(unit, r.unitPlace(unit, field), Finding{Message: message, Remedy: remedy})
}

// reportObject adds a finding about one of a unit's objects.
func (r *reporter) reportObject(unit *model.Unit, about model.Object, message, remedy string) {
	r.addAt(unit, r.objectPlace(object{Object: about, unit: unit}, ""), Finding{Object: nameOf(unit, about), Message: message, Remedy: remedy, mayChange: about.MayChange})
}

// reportField adds a finding about a field, with a message that follows the object's name.
func (r *reporter) reportField(o object, field, message, remedy string) {
	name := nameOf(o.unit, o.Object)
	r.addAt(o.unit, r.objectPlace(o, field), Finding{Object: name, Field: field, Message: name + message, Remedy: remedy, mayChange: o.MayChange})
}

// add is report for a finding that has more than a message.
func (r *reporter) add(unit *model.Unit, file string, finding Finding) {
	at := place{file: file, line: finding.Line}
	if file == "" {
		at = r.unitPlace(unit, "")
	}
	r.addAt(unit, at, finding)
}

func (r *reporter) addAt(unit *model.Unit, at place, finding Finding) {
	if !r.row.For.Includes(r.tree, unit) || unit.Scope == model.Aside {
		return
	}
	files := r.tree.Checkout
	file := cmp.Or(at.file, unit.File)
	finding.origin, finding.Rule, finding.Severity = r.row.ID, cmp.Or(finding.Rule, r.row.ID), cmp.Or(finding.Severity, r.row.Severity)
	doubt := unit.Doubt
	if finding.mayChange || unit.MayChange() {
		doubt = "the part that is not checked may change that"
	}
	if finding.Severity == Error && doubt != "" {
		finding.Severity, finding.Message = Warning, finding.Message+"; "+doubt
	}
	finding.Cluster, finding.Application, finding.File, finding.Message = unit.Cluster, unit.Name, files.Display(file), redact.URLs(finding.Message)
	for _, name := range []string{file, unit.File} {
		if finding.onDisk == "" && files.IsOnDisk(name) {
			finding.onDisk = filepath.Join(files.Dir, files.Display(name))
		}
	}
	if finding.Line = at.line; at.input.IsFlag() {
		finding.File, finding.Line = at.input.File, 0
	} else if at.input.File != "" {
		finding.File, finding.Line, finding.onDisk = filepath.ToSlash(at.input.File), at.input.Line, at.input.File
	}
	rank := 0
	if r.row.isPerUnit {
		rank = r.places[unit]
	}
	*r.found = append(*r.found, placedFinding{finding, [...]int{r.row.block, rank, r.row.run, r.item, r.part, r.row.index}})
}

// nameOf is how findings and acceptances call an object. One without a name goes by its generateName.
func nameOf(unit *model.Unit, object model.Object) string {
	identity := unit.Identify(object)
	identity.Name = cmp.Or(identity.Name, object.GenerateName)
	return identity.String()
}
