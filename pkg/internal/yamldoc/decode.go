package yamldoc

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Decoder is a type that reads itself from a document.
type Decoder interface {
	DecodePlace(place Place) error
}

// Open marks a struct that embeds it as one whose format is still growing: an
// unknown field passes unless it looks like a misspelling of a known one.
type Open struct{}

// Decode fills a struct by its yaml tags and reports every unknown field and
// every value of the wrong kind. Unlike the library's decoder it goes on after
// a fault, suggests field names, and tells a struct that has a Place field
// where it stands. A *yaml.Node field takes anything. A blank field with the tags
// mistake and remedy gives its remedy to the unknown field that mistake names.
func Decode[T any](place Place, target *T) error {
	var problems problem.List
	decode(place, "the document", reflect.ValueOf(target).Elem(), &problems)
	return problems.Err()
}

func decode(place Place, label string, target reflect.Value, problems *problem.List) {
	node := place.Node
	if node == nil || IsNull(node) {
		return
	}
	if target.Type() == reflect.TypeFor[*yaml.Node]() {
		target.Set(reflect.ValueOf(node))
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	if decoder, ok := reflect.TypeAssert[Decoder](target.Addr()); ok {
		problems.Collect(decoder.DecodePlace(place))
		return
	}
	if want, example := decodeKind(place, label, target, problems); want != "" {
		problems.Add(place.Position(), fmt.Sprintf("%s must be %s", label, want), "write it like "+example)
	}
}

// decodeKind returns what the node should have been, if it is something else.
func decodeKind(place Place, label string, target reflect.Value, problems *problem.List) (want, example string) {
	node := place.Node
	switch kind := target.Kind(); {
	case kind == reflect.String:
		if node.Kind != yaml.ScalarNode {
			return "text", `"text"`
		}
		target.SetString(node.Value)
	case kind == reflect.Bool:
		value, ok := Bool(node)
		if !ok {
			return "true or false", "true, without quotes"
		}
		target.SetBool(value)
	case kind == reflect.Int:
		value, err := strconv.Atoi(node.Value)
		if err != nil {
			return "a whole number", "3"
		}
		target.SetInt(int64(value))
	case kind == reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return "a list", "[first, second]"
		}
		target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
		for i := range node.Content {
			decode(place.Item(i), "an item of "+label, target.Index(i), problems)
		}
	case node.Kind != yaml.MappingNode:
		return "a map", "{key: value}"
	case kind == reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for key, value := range Entries(node) {
			item := reflect.New(target.Type().Elem()).Elem()
			decode(Place{File: place.File, Node: value}, key.Value, item, problems)
			target.SetMapIndex(reflect.ValueOf(key.Value), item)
		}
	default:
		decodeStruct(place, target, problems)
	}
	return "", ""
}

func decodeStruct(place Place, target reflect.Value, problems *problem.List) {
	if field := target.FieldByName("Place"); field.IsValid() {
		field.Set(reflect.ValueOf(place))
	}
	fields, open := fieldsOf(target.Type())
	for key, value := range Entries(place.Node) {
		if field, known := fields[key.Value]; known {
			decode(Place{File: place.File, Node: value}, key.Value, target.FieldByIndex(field.Index), problems)
			continue
		}
		names := slices.Collect(maps.Keys(fields))
		if _, misspelt := problem.Nearest(key.Value, names); (misspelt || !open) && !strings.HasPrefix(key.Value, "x-") {
			problems.Add(problem.Position{File: place.File, Line: key.Line},
				fmt.Sprintf("unknown field %q", key.Value), cmp.Or(remedyFor(target.Type(), key.Value), problem.Suggest(key.Value, names)))
		}
	}
}

func remedyFor(structure reflect.Type, mistake string) string {
	for field := range structure.Fields() {
		if name, ok := field.Tag.Lookup("mistake"); ok && name == mistake {
			return field.Tag.Get("remedy")
		}
	}
	return ""
}

// fieldsOf returns a struct's fields by their YAML names.
func fieldsOf(structure reflect.Type) (fields map[string]reflect.StructField, open bool) {
	fields = make(map[string]reflect.StructField, structure.NumField())
	for field := range structure.Fields() {
		open = open || field.Type == reflect.TypeFor[Open]()
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields, open
}
