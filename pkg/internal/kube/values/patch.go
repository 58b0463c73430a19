package values

import (
	"iter"
	"reflect"
	"slices"
	"strings"
)

// Dotted returns a path as a registry writes it: keys with dots between them, and no escapes.
func Dotted(path string) Path { return Keys(strings.Split(path, ".")...) }

// Overlaps reports whether one of the paths is the other, or leads to it.
func (p Path) Overlaps(other Path) bool {
	shared := min(len(p), len(other))
	return slices.Equal(p[:shared], other[:shared])
}

// IsEmpty reports whether v is absent, null, "", or a list or map with nothing in it.
func (v *Value) IsEmpty() bool { return v.Text() == "" && len(v.Items())+v.Len() == 0 }

// Equal reports whether two values hold the same, wherever they came from.
func Equal(a, b *Value) bool { return (a == nil) == (b == nil) && reflect.DeepEqual(a.Go(), b.Go()) }

// Leaves yields what v sets, by path: all that is not a map with entries.
func (v *Value) Leaves() iter.Seq2[Path, *Value] {
	return func(yield func(Path, *Value) bool) {
		for name, field := range v.Fields() {
			if field.Len() == 0 && !yield(Keys(name), field) {
				return
			}
			for path, leaf := range field.Leaves() {
				if !yield(path.Under(name), leaf) {
					return
				}
			}
		}
	}
}

// Patch is Merge, but where lower has a map, a null in upper removes its key from it.
func Patch(lower, upper *Value) *Value {
	if !lower.IsMap() || !upper.IsMap() {
		return Merge(lower, upper)
	}
	patched := lower.copyMap(upper.origin)
	for name, over := range upper.entries {
		if over.value.IsNull() {
			delete(patched.entries, name)
		} else {
			patched.entries[name] = entry{key: over.key, value: Patch(lower.Field(name), over.value)}
		}
	}
	return patched
}

// Patch is Apply for a value that is laid over the present one as by the function Patch.
func (s Setting) Patch(v *Value) (*Value, error) {
	if s.Value.IsNull() && v.Get(s.Path[:len(s.Path)-1]).IsMap() {
		return v.Without(s.Path), nil
	}
	s.Value = Patch(v.Get(s.Path), s.Value)
	return s.Apply(v)
}

// Rewritten returns v with another origin, and with each key and string passed through rewrite.
func (v *Value) Rewritten(rewrite func(string) string, origin Origin) *Value {
	switch {
	case v == nil:
		return nil
	case v.IsList():
		items := make([]*Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.Rewritten(rewrite, origin)
		}
		return List(items, origin)
	case v.IsMap():
		result := newMap(origin, len(v.entries))
		for name, field := range v.Fields() {
			result.put(rewrite(name), field.Rewritten(rewrite, origin))
		}
		return result
	}
	if text, isString := v.Go().(string); isString {
		return String(rewrite(text), origin)
	}
	return newScalar(v.scalar, origin)
}
