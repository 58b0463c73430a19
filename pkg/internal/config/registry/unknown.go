package registry

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Field is a field of a registry.yaml.
type Field struct {
	// Path leads to it from its entry, or from the top of the file.
	Path string
	At   problem.Position
}

// Unknown returns the fields that were passed over: in the entry, and at the top of its file.
func (e Entry) Unknown() (own, top []Field) {
	for key := range yamldoc.Entries(e.document.Node) {
		if fieldType(reflect.TypeFor[document](), key.Value) == nil {
			top = append(top, Field{Path: key.Value, At: problem.Position{File: e.document.File, Line: key.Line}})
		}
	}
	return unknownIn(e.Place, reflect.TypeFor[Entry](), ""), top
}

func unknownIn(place yamldoc.Place, holder reflect.Type, prefix string) (unknown []Field) {
	if holder == reflect.TypeFor[ignored]() {
		return nil
	}
	for holder.Kind() == reflect.Pointer || holder.Kind() == reflect.Slice {
		holder = holder.Elem()
	}
	if holder.Kind() != reflect.Struct {
		return nil
	}
	for i := range yamldoc.Items(place.Node) {
		unknown = append(unknown, unknownIn(place.Item(i), holder, prefix)...)
	}
	for key, value := range yamldoc.Entries(place.Node) {
		if known := fieldType(holder, key.Value); known != nil {
			unknown = append(unknown, unknownIn(yamldoc.Place{File: place.File, Node: value}, known, prefix+key.Value+".")...)
		} else {
			unknown = append(unknown, Field{Path: prefix + key.Value, At: problem.Position{File: place.File, Line: key.Line}})
		}
	}
	return unknown
}

// fieldType returns nil for a name that the struct lacks. One that starts with x- is the user's own.
func fieldType(structure reflect.Type, name string) reflect.Type {
	if strings.HasPrefix(name, "x-") {
		return reflect.TypeFor[*yaml.Node]()
	}
	for field := range structure.Fields() {
		if name != "" && field.Tag.Get("yaml") == name {
			return field.Type
		}
	}
	return nil
}
