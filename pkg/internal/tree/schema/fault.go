package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Class is a kind of fault, under the name that users know it by.
type Class string

// The classes.
const (
	Invalid      Class = "invalid-object"
	UnknownField Class = "unknown-field"
	UnservedAPI  Class = "unserved-api"
)

// Fault is something that the API server would refuse or drop.
type Fault struct {
	Class Class
	// Refused is false where the server drops a field, or may know more than the linked types do.
	Refused bool
	// OnlyServerSide is true if client-side apply would get the object in.
	OnlyServerSide bool
	// Field is a path such as spec.ports[0].name.
	Field string
	// Message holds no value of the object that could be a secret.
	Message string
	Remedy  string
}

const mendIt = "correct the field, or the value that it is rendered from"

// noPath is how the validators spell the top of an object.
const noPath = "<nil>"

// faultsOf words the errors of Kubernetes' own validators.
func faultsOf(errs field.ErrorList) []Fault {
	var faults []Fault
	for _, err := range errs {
		message := withoutPattern(strings.TrimPrefix(err.Detail, err.Field+" in body "))
		switch err.Type {
		case field.ErrorTypeRequired:
			message = strings.TrimSuffix("is required: "+message, ": ")
		case field.ErrorTypeNotSupported:
			message = fmt.Sprintf("cannot be %q; %s", fmt.Sprint(err.BadValue), message)
		case field.ErrorTypeInvalid:
			// Several labels share one path, so it takes the text to tell which is meant.
			if text, isText := err.BadValue.(string); isText && isLabelPath(err.Field) {
				message = fmt.Sprintf("cannot have %q: %s", text, message)
			}
		case field.ErrorTypeDuplicate:
			message = "repeats an earlier item"
		}
		path := strings.TrimPrefix(err.Field, noPath)
		faults = append(faults, Fault{Class: Invalid, Refused: true, Field: path, Message: cmp.Or(message, err.Type.String()), Remedy: mendIt})
	}
	return faults
}

func isLabelPath(path string) bool {
	return slices.ContainsFunc([]string{".labels", ".matchLabels", ".annotations", ".selector", ".nodeSelector", ".finalizers"}, func(end string) bool { return strings.HasSuffix(path, end) })
}

// sorted makes the order independent of that of maps.
func sorted(faults []Fault) []Fault {
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message)) })
	return slices.Compact(faults)
}

// at is a place in the object under review.
type at struct {
	*review
	path *field.Path
	// holds has the releases for which a fault here counts. By default that is all.
	holds span
}

func (p at) child(name string, more ...string) at { return p.to(p.path.Child(name, more...)) }
func (p at) index(i int) at                       { return p.to(p.path.Index(i)) }
func (p at) key(name string) at                   { return p.to(p.path.Key(name)) }
func (p at) to(path *field.Path) at               { return at{p.review, path, p.holds} }

func (p at) record(fault Fault) {
	if p.path != nil {
		fault.Field = p.path.String()
	}
	p.keep(fault)
}

func (p at) keep(faults ...Fault) {
	for _, fault := range faults {
		if fault.Message += p.holds.suffix(); p.holds.has(p.minor) {
			p.Faults = append(p.Faults, fault)
		}
	}
}

func (p at) refuse(format string, args ...any) {
	p.record(Fault{Class: Invalid, Refused: true, Message: fmt.Sprintf(format, args...), Remedy: mendIt})
}

func (p at) refuseIf(isWrong bool, message string) {
	if isWrong {
		p.refuse("%s", message)
	}
}

// refuseText takes what one of apimachinery's validators says against a text.
func (p at) refuseText(text string, reasons []string) {
	if len(reasons) > 0 {
		p.refuse("cannot be %q: %s", text, withoutPattern(reasons[0]))
	}
}

func (p at) add(errs field.ErrorList) { p.keep(faultsOf(errs)...) }

// withoutPattern drops the examples and the regular expression with which apimachinery ends a reason.
func withoutPattern(reason string) string {
	reason, _, _ = strings.Cut(reason, " (e.g. ")
	return strings.TrimSuffix(reason, ",")
}
