package values

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Path leads from the top of the values to one of them.
type Path []step

// step is a map's key or, if the key is empty, a list's index.
type step struct {
	key   string
	index int
}

// Keys returns the path through the given keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].key = key
	}
	return path
}

// parsePath reads a path in Helm's syntax: a.b[0].c, with a backslash before
// a character that is part of a key.
func parsePath(text string) (Path, error) {
	var path Path
	for _, part := range splitUnescaped(text, '.') {
		pieces := splitUnescaped(part, '[')
		if pieces[0] == "" {
			return nil, errors.New("the path has an empty key")
		}
		if err := yamldoc.CheckKey(pieces[0]); err != nil {
			return nil, err
		}
		path = append(path, step{key: unescape(pieces[0])})
		for _, piece := range pieces[1:] {
			digits, closed := strings.CutSuffix(piece, "]")
			index, err := strconv.ParseUint(digits, 10, 16)
			if !closed || err != nil {
				return nil, errors.New("an index in the path is not of the form [0]")
			}
			path = append(path, step{index: int(index)})
		}
	}
	if len(path) > yamldoc.MaxDepth {
		return nil, fmt.Errorf("the path is longer than the limit of %d keys", yamldoc.MaxDepth)
	}
	return path, nil
}

func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if step.key == "" {
			fmt.Fprintf(&text, "[%d]", step.index)
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		for _, b := range []byte(step.key) {
			if strings.IndexByte(`\.[=,`, b) >= 0 {
				text.WriteByte('\\')
			}
			text.WriteByte(b)
		}
	}
	return text.String()
}

// Get returns the value at path, or nil.
func (v *Value) Get(path Path) *Value {
	for _, step := range path {
		v = v.child(step)
	}
	return v
}

func (v *Value) child(s step) *Value {
	if s.key != "" {
		return v.Field(s.key)
	}
	if s.index < len(v.Items()) {
		return v.items[s.index]
	}
	return nil
}

// Obstacle returns the value on the way to path that is not the map or list
// the path needs there (a null counts), and its own path.
func (v *Value) Obstacle(path Path) (*Value, Path) {
	for i, step := range path {
		if v == nil {
			break
		}
		if (step.key != "" && !v.IsMap()) || (step.key == "" && !v.IsList()) {
			return v, path[:i]
		}
		v = v.child(step)
	}
	return nil, nil
}

// With returns v with value at path, replacing any obstacle. An index past
// the end of a list appends to it.
func (v *Value) With(path Path, value *Value) *Value {
	if len(path) == 0 {
		return value
	}
	first := path[0]
	child := v.child(first).With(path[1:], value)
	if first.key != "" {
		result := v.copyMap(value.origin)
		result.put(first.key, child)
		return result
	}
	items := slices.Clone(v.Items())
	if first.index < len(items) {
		items[first.index] = child
	} else {
		items = append(items, child)
	}
	return List(items, value.origin)
}

// Without returns v without the value at path.
func (v *Value) Without(path Path) *Value {
	if v.Get(path) == nil {
		return v
	}
	parentPath, last := path[:len(path)-1], path[len(path)-1]
	parent := v.Get(parentPath)
	if last.key == "" {
		return v.With(parentPath, List(slices.Delete(slices.Clone(parent.items), last.index, last.index+1), parent.origin))
	}
	parent = parent.copyMap(parent.origin)
	delete(parent.entries, last.key)
	return v.With(parentPath, parent)
}

// WithoutNulls returns v without the null entries of its maps, at any depth.
func (v *Value) WithoutNulls() *Value {
	if v.IsList() {
		items := make([]*Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.WithoutNulls()
		}
		return List(items, v.origin)
	}
	if !v.IsMap() {
		return v
	}
	result := newMap(v.origin, len(v.entries))
	for name, e := range v.entries {
		if !e.value.IsNull() {
			result.entries[name] = entry{key: e.key, value: e.value.WithoutNulls()}
		}
	}
	return result
}

// splitUnescaped splits text at each separator that no backslash precedes,
// and leaves the backslashes in.
func splitUnescaped(text string, separator byte) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// Under returns the path as seen from the map that holds its start at key.
func (p Path) Under(key string) Path { return append(Path{{key: key}}, p...) }

// UnderIndex returns the path as seen from the list that holds its start at index.
func (p Path) UnderIndex(index int) Path { return append(Path{{index: index}}, p...) }
