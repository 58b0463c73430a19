package values

import (
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Where returns the flag, or the line of the key, that set the value at keys, among which a list's index is a number. It is zero for an absent value.
func (v *Value) Where(keys []string) problem.Position {
	keyLine := 0
	for _, key := range keys {
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && v.IsList() {
			v, keyLine = v.child(step{index: index}), 0
		} else if field := v.Field(key); field != nil {
			v, keyLine = field, v.entries[key].key.Line
		} else {
			return problem.Position{}
		}
	}
	if v == nil {
		return problem.Position{}
	}
	at := v.origin.At
	if keyLine > 0 && at.Line > 0 {
		at.Line = keyLine
	}
	return at
}
