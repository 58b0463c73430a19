package schema

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// layout has a struct's fields by their names in JSON, with those of inlined structs.
type layout map[string]reflect.StructField

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func layoutOf(goType reflect.Type) layout {
	fields := layout{}
	for field := range goType.Fields() {
		if name := jsonName(field); name != "" && name != "-" {
			fields[name] = field
		} else if field.Anonymous {
			for name, inner := range layoutOf(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields[name] = inner
			}
		}
	}
	return fields
}

// decode fills target, a pointer, and reports whether each value fits its type, so that the rules can be applied.
// Unlike a JSON decoder, it names every field that does not.
func (p at) decode(fields map[string]any, target any) bool {
	before := len(p.Faults)
	p.checkShape(fields, reflect.TypeOf(target))
	if slices.ContainsFunc(p.Faults[before:], func(fault Fault) bool { return fault.Class == Invalid && !fault.OnlyServerSide }) {
		return false
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, target)
	if err != nil {
		p.refuse("cannot be decoded: %v", err)
	}
	return err == nil
}

func (p at) checkShape(value any, goType reflect.Type) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if value == nil {
		return
	}
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		p.checkSelfDecoding(value, goType)
		return
	}
	want := jsonTypeOf(goType)
	if got := jsonTypeOf(reflect.TypeOf(value)); got != want && (got != aWholeNumber || want != aFraction) {
		p.wrongType(got, want)
		return
	}
	switch value := value.(type) {
	case int64:
		p.refuseIf(goType.Kind() == reflect.Int32 && goType.OverflowInt(value), "does not fit into 32 bits")
	case string:
		if goType.Kind() == reflect.Slice {
			_, err := base64.StdEncoding.DecodeString(value)
			p.refuseIf(err != nil, "is not base64")
		}
	case []any:
		for i, item := range value {
			p.index(i).checkShape(item, goType.Elem())
		}
	case map[string]any:
		if goType.Kind() == reflect.Struct {
			p.checkFields(value, goType)
			return
		}
		for key, item := range value {
			p.key(key).checkShape(item, goType.Elem())
		}
	}
}

func (p at) checkFields(value map[string]any, goType reflect.Type) {
	fields, _ := p.layouts.Do(goType, func() (layout, error) { return layoutOf(goType), nil })
	for name, item := range value {
		field, isKnown := fields[name]
		history, hasHistory := p.histories[goType.Name()+"."+name]
		if hasHistory && !p.child(name).checkHistory(history, item) {
			delete(value, name) // as the server does before it applies its rules
			continue
		} else if !isKnown {
			if !hasHistory {
				p.child(name).unknownField(name, slices.Collect(maps.Keys(fields)), p.isNewer())
			}
			continue
		}
		p.child(name).checkShape(item, field.Type)
		if items, isList := item.([]any); isList && p.ServerSide && field.Tag.Get("patchMergeKey") != "" {
			p.child(name).checkMergeKeys(items, field.Tag.Get("patchMergeKey"))
		}
	}
}

// checkMergeKeys finds items that server-side apply cannot tell apart.
func (p at) checkMergeKeys(items []any, key string) {
	seen := map[string]bool{}
	for i, item := range items {
		fields, _ := item.(map[string]any)
		// Ports and spread constraints have a second key, which the Go types do not state.
		identity := fmt.Sprint(fields[key], " ", cmp.Or[any](fields["protocol"], fields["whenUnsatisfiable"], "TCP"))
		if seen[identity] && fields[key] != nil {
			p.index(i).record(Fault{
				Class: Invalid, Refused: true, OnlyServerSide: true, Remedy: "keep one of the two",
				Message: fmt.Sprintf("repeats the %s %v, which server-side apply refuses", key, fields[key]),
			})
		}
		seen[identity] = true
	}
}

func (p at) checkSelfDecoding(value any, goType reflect.Type) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, reflect.New(goType).Interface())
	}
	switch {
	case err == nil:
	case goType == reflect.TypeFor[resource.Quantity]():
		p.record(Fault{Class: Invalid, Refused: true, Message: fmt.Sprintf("%s is not a quantity", text), Remedy: "write it like 2, 500m, 512Mi or 1G"})
	case goType == reflect.TypeFor[intstr.IntOrString]():
		p.wrongType(jsonTypeOf(reflect.TypeOf(value)), "a whole number of 32 bits or a string")
	default:
		p.refuse("cannot be decoded: %v", err)
	}
}

const aString, aWholeNumber, aFraction, aBoolean, aList, aMap = "a string", "a whole number", "a fraction", "a boolean", "a list", "a map"

func jsonTypeOf(goType reflect.Type) string {
	switch kind := goType.Kind(); {
	case kind == reflect.String, kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return aString
	case kind == reflect.Bool:
		return aBoolean
	case kind == reflect.Slice:
		return aList
	case kind == reflect.Map, kind == reflect.Struct:
		return aMap
	case kind == reflect.Float64:
		return aFraction
	}
	return aWholeNumber
}

func (p at) wrongType(got, want string) {
	remedy := mendIt
	if want == aString && got != aList && got != aMap {
		remedy = "quote it, or pass it with --set-string"
	}
	p.record(Fault{Class: Invalid, Refused: true, Message: "is " + got + ", and must be " + want, Remedy: remedy})
}

// unknownField records a field that no known release has. The server may know more than we do.
func (p at) unknownField(name string, known []string, mayBeNewer bool) {
	remedy := "check its spelling and its indentation"
	if nearest, isSlip := slipFor(name, known); isSlip {
		remedy = fmt.Sprintf("did you mean %q?", nearest)
	} else if mayBeNewer {
		p.record(Fault{Class: UnknownField, Message: fmt.Sprintf("is not a known field here in Kubernetes 1.%d, whose types aicr knows", linkedMinor), Remedy: remedy})
		return
	}
	p.dropped("is not a known field here", remedy)
}

// dropped records a field that client-side apply drops and server-side apply refuses.
func (p at) dropped(reason, remedy string) {
	outcome := ", and will be dropped"
	if p.ServerSide {
		outcome = ", which server-side apply refuses"
	}
	p.record(Fault{Class: UnknownField, Refused: p.ServerSide, OnlyServerSide: p.ServerSide, Message: reason + outcome, Remedy: remedy})
}

// slipFor is stricter than problem.Nearest, since a name that is not a slip may be a newer one.
func slipFor(name string, known []string) (string, bool) {
	nearest, found := problem.Nearest(name, known)
	return nearest, found && levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(nearest)) <= 2
}
