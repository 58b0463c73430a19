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
	// Field is a path such as spec.ports[0].name.
	Field string
	// Message holds no value of the object that could be a secret.
	Message string
	Remedy  string
}

const mendIt = "correct the field, or the value that it is rendered from"

// faultsOf words the errors of Kubernetes' own validators.
func faultsOf(errs field.ErrorList) []Fault {
	var faults []Fault
	for _, err := range errs {
		message := strings.TrimPrefix(err.Detail, err.Field+" in body ")
		switch err.Type {
		case field.ErrorTypeRequired:
			message = strings.TrimSuffix("is required: "+message, ": ")
		case field.ErrorTypeNotSupported:
			message = fmt.Sprintf("cannot be %q; %s", fmt.Sprint(err.BadValue), message)
		case field.ErrorTypeDuplicate:
			message = "repeats an earlier item"
		}
		path := strings.TrimPrefix(err.Field, "<nil>")
		faults = append(faults, Fault{Class: Invalid, Refused: true, Field: path, Message: cmp.Or(message, err.Type.String()), Remedy: mendIt})
	}
	return faults
}

// sorted makes the order independent of that of maps.
func sorted(faults []Fault) []Fault {
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message)) })
	return slices.Compact(faults)
}
