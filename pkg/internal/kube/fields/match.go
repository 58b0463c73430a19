package fields

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Matches returns the paths below at that have a value and fit a dotted pattern, in which * is any item of a list or key of a map.
// The empty pattern stands for at itself.
func (o Object) Matches(at Path, pattern string) (found []Path) {
	step, rest, _ := strings.Cut(pattern, ".")
	switch value := o.At(at); {
	case value == nil:
	case pattern == "":
		found = []Path{at}
	case step == "*":
		items, _ := value.([]any)
		entries, _ := value.(map[string]any)
		steps := slices.Sorted(maps.Keys(entries))
		for i := range items {
			steps = append(steps, strconv.Itoa(i))
		}
		for _, step := range steps {
			found = append(found, o.Matches(at.Child(step), rest)...)
		}
	default:
		found = o.Matches(at.Child(step), rest)
	}
	return found
}
