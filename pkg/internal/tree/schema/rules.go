package schema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// check looks at one value of a decoded object. No defaults have been filled in.
type check func(p at, value reflect.Value)

// rule holds for each value of a type, wherever in an object it stands.
type rule struct {
	goType reflect.Type
	check  check
}

// fields are checks by a field's name in JSON.
type fields map[string]check

func allRules() map[reflect.Type][]check {
	checks := map[reflect.Type][]check{}
	for _, rule := range slices.Concat(
		metadataRules(), podRules(), containerRules(), resourceRules(), schedulingRules(), volumeRules(), workloadRules(), jobRules(),
		scalingRules(), serviceRules(), networkRules(), configRules(), storageRules(), accessRules(), admissionRules(), extensionRules(), deviceRules(),
	) {
		checks[rule.goType] = append(checks[rule.goType], rule.check)
	}
	return checks
}

// applyRules visits all of an object but its status, which the server ignores.
func (p at) applyRules(value reflect.Value) {
	for _, check := range p.rules[value.Type()] {
		check(p, value)
	}
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			p.applyRules(value.Elem())
		}
	case reflect.Slice:
		for i := 0; value.Type().Elem().Kind() != reflect.Uint8 && i < value.Len(); i++ {
			p.index(i).applyRules(value.Index(i))
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if name := jsonName(field); name == "" && field.Anonymous {
				p.applyRules(inner)
			} else if name != "" && name != "status" {
				p.child(name).applyRules(inner)
			}
		}
	}
}

// on makes the rule for a struct, from checks of single fields and of how they go together.
func on[T any](single fields, together ...func(at, *T)) rule {
	layout := layoutOf(reflect.TypeFor[T]())
	for name := range single {
		if _, exists := layout[name]; !exists {
			panic(fmt.Sprintf("%s has no field %s", reflect.TypeFor[T](), name))
		}
	}
	return rule{reflect.TypeFor[T](), func(p at, value reflect.Value) {
		for name, check := range single {
			check(p.child(name), value.FieldByIndex(layout[name].Index))
		}
		typed, _ := reflect.TypeAssert[*T](value.Addr())
		for _, check := range together {
			check(p, typed)
		}
	}}
}

// enum makes the rule for an enumeration.
func enum[T ~string](allowed ...T) rule {
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return rule{reflect.TypeFor[T](), oneOf(names...)}
}

// union makes the rule for a struct of which exactly one field must be set.
func union[T any]() rule {
	names := slices.Sorted(maps.Keys(layoutOf(reflect.TypeFor[T]())))
	return on(nil, exactlyOne[T](names...))
}

func isUnset(value reflect.Value) bool {
	return value.IsZero() || ((value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0)
}

// given returns those of a struct's fields that are set: among names, or else among all.
func given[T any](value *T, names ...string) []string {
	var set []string
	for name, field := range layoutOf(reflect.TypeFor[T]()) {
		if (len(names) == 0 || slices.Contains(names, name)) && !isUnset(reflect.ValueOf(value).Elem().FieldByIndex(field.Index)) {
			set = append(set, name)
		}
	}
	slices.Sort(set)
	return set
}

func atMostOne[T any](names ...string) func(at, *T) {
	return func(p at, value *T) {
		if set := given(value, names...); len(set) > 1 {
			p.refuse("cannot have both %s and %s", set[0], set[1])
		}
	}
}

func exactlyOne[T any](names ...string) func(at, *T) {
	return func(p at, value *T) {
		p.refuseIf(len(given(value, names...)) == 0, "needs one of: "+strings.Join(names, ", "))
		atMostOne[T](names...)(p, value)
	}
}

// forbid refuses each of the named fields that is set.
func forbid[T any](p at, value *T, message string, names ...string) {
	for _, name := range given(value, names...) {
		p.child(name).refuse("%s", message)
	}
}

// distinct refuses an item whose key an earlier one has. An empty key is none.
func distinct[T any](p at, items []T, what string, key func(T) string) {
	seen := map[string]bool{}
	for i, item := range items {
		if name := key(item); seen[name] && name != "" {
			p.index(i).refuse("repeats the %s %s", what, name)
		} else {
			seen[name] = true
		}
	}
}

func required(checks ...check) check {
	return func(p at, value reflect.Value) {
		p.refuseIf(isUnset(value), "is required")
		for _, check := range checks {
			check(p, value)
		}
	}
}

// each applies a check to what a field holds: its value unless that is left to
// the default, what it points to, or each of its items.
func each[T any](check func(at, T)) check {
	apply := func(p at, value reflect.Value) {
		typed, _ := reflect.TypeAssert[T](value.Convert(reflect.TypeFor[T]()))
		check(p, typed)
	}
	return func(p at, value reflect.Value) {
		switch {
		case isUnset(value):
		case value.Kind() == reflect.Slice:
			for i := range value.Len() {
				apply(p.index(i), value.Index(i))
			}
		default:
			apply(p, reflect.Indirect(value))
		}
	}
}

// text makes a check of a validator in apimachinery's style.
func text(validate func(string) []string) check {
	return each(func(p at, value string) { p.refuseText(value, validate(value)) })
}

func oneOf(allowed ...string) check {
	return each(func(p at, value string) { p.refuseUnlisted(value, allowed) })
}

func (p at) refuseUnlisted(value string, allowed []string) {
	if !slices.Contains(allowed, value) {
		p.record(Fault{Class: Invalid, Refused: true, Message: fmt.Sprintf("cannot be %q", value), Remedy: problem.Suggest(value, allowed)})
	}
}

func between(least, most int64) check {
	return each(func(p at, value int64) {
		if value < least || value > most {
			p.refuse("is %d, and must be from %d to %d", value, least, most)
		}
	})
}

func atLeast(least int64) check {
	return each(func(p at, value int64) {
		if value < least {
			p.refuse("is %d, and must be at least %d", value, least)
		}
	})
}
