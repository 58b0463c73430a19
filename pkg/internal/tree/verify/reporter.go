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

// reportObject adds a finding about one of a unit's objects.
func (r *reporter) reportObject(unit *model.Unit, about model.Object, message, remedy string) {
	finding := Finding{Object: nameOf(unit, about), Message: message, Remedy: remedy}
	if r.hasLines(about) {
		finding.Line = about.Position.Line
	}
	r.add(unit, about.File, finding)
}

// reportField adds a finding about a field, with a message that follows the object's name.
func (r *reporter) reportField(o object, field, message, remedy string) {
	finding := Finding{Object: nameOf(o.unit, o.Object), Field: field, Remedy: remedy}
	if finding.Message = finding.Object + message; r.hasLines(o.Object) {
		finding.Line = o.whole.LineOf(field)
	}
	r.add(o.unit, o.File, finding)
}

// hasLines is true if an object stands in its file as it is applied.
func (r *reporter) hasLines(o model.Object) bool {
	return o.InCheckout && o.Position.File == r.tree.Checkout.Display(o.File)
}

func (r *reporter) add(unit *model.Unit, file string, finding Finding) {
	if !r.row.For.Includes(r.tree, unit) || unit.Scope == model.Aside {
		return
	}
	files := r.tree.Checkout
	file = cmp.Or(file, unit.File)
	finding.Rule, finding.Severity = cmp.Or(finding.Rule, r.row.ID), cmp.Or(finding.Severity, r.row.Severity)
	finding.Cluster, finding.Application, finding.File, finding.Message = unit.Cluster, unit.Name, files.Display(file), redact.URLs(finding.Message)
	for _, name := range []string{file, unit.File} {
		if finding.onDisk == "" && files.IsOnDisk(name) {
			finding.onDisk = filepath.Join(files.Dir, files.Display(name))
		}
	}
	place := 0
	if r.row.isPerUnit {
		place = r.places[unit]
	}
	*r.found = append(*r.found, placedFinding{finding, [...]int{r.row.block, place, r.row.run, r.item, r.part, r.row.index}})
}

// nameOf is how findings and acceptances call an object. One without a name goes by its generateName.
func nameOf(unit *model.Unit, object model.Object) string {
	identity := unit.Identify(object)
	identity.Name = cmp.Or(identity.Name, object.GenerateName)
	return identity.String()
}
