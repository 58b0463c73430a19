// Package fields addresses and compares the fields of decoded objects.
package fields

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Path leads to a field, by keys and the numbers of items. In a pattern, * stands for any one of them.
type Path []string

// Split returns the path of a field whose keys hold no dot.
func Split(dotted string) Path { return strings.Split(dotted, ".") }

// Child returns a new path that goes one step further.
func (p Path) Child(step string) Path { return append(slices.Clip(p), step) }

// IsWithin reports whether the path leads to or through a field that pattern matches.
func (p Path) IsWithin(pattern Path) bool {
	return len(p) >= len(pattern) && slices.EqualFunc(p[:len(pattern)], pattern, func(step, wanted string) bool { return wanted == "*" || step == wanted })
}

// String spells the path as the API server's messages do.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if _, err := strconv.Atoi(step); err == nil || strings.ContainsAny(step, "./") {
			text.WriteString("[" + step + "]")
		} else {
			text.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Object is an object, or a part of one, decoded from JSON.
type Object map[string]any

// At returns the value at path, or nil.
func (o Object) At(path Path) any {
	var value any = map[string]any(o)
	for _, step := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// Get is At for a dotted path.
func (o Object) Get(dotted string) any { return o.At(Split(dotted)) }

// Text returns the string at a dotted path, or "".
func (o Object) Text(dotted string) string {
	text, _ := o.Get(dotted).(string)
	return text
}

// Map returns the map at a dotted path, or nil.
func (o Object) Map(dotted string) Object {
	found, _ := o.Get(dotted).(map[string]any)
	return found
}

// Items returns the maps in the list at a dotted path.
func (o Object) Items(dotted string) []Object {
	list, _ := o.Get(dotted).([]any)
	var items []Object
	for _, item := range list {
		if item, isMap := item.(map[string]any); isMap {
			items = append(items, item)
		}
	}
	return items
}

// Difference is a field with two values, of which an absent one is nil.
type Difference struct {
	Path     Path
	Old, New any
}

// Differences returns the innermost fields in which two values at top differ, in order.
// Lists of different lengths differ as wholes.
func Differences(top Path, old, current any) []Difference {
	if reflect.DeepEqual(old, current) {
		return nil
	}
	var found []Difference
	oldMap, wasMap := old.(map[string]any)
	newMap, isMap := current.(map[string]any)
	if (wasMap || old == nil) && (isMap || current == nil) {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldMap)), maps.Keys(newMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			found = append(found, Differences(top.Child(key), oldMap[key], newMap[key])...)
		}
		if len(found) > 0 || wasMap == isMap {
			return found
		}
	}
	oldList, wasList := old.([]any)
	if newList, isList := current.([]any); wasList && isList && len(oldList) == len(newList) {
		for i := range oldList {
			found = append(found, Differences(top.Child(strconv.Itoa(i)), oldList[i], newList[i])...)
		}
		return found
	}
	return []Difference{{Path: top, Old: old, New: current}}
}
