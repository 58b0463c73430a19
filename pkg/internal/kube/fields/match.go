package fields

import (
	"strconv"
	"strings"
)

// Matches returns the paths below at that have a value and fit a dotted pattern, in which * is any item of a list.
// The empty pattern stands for at itself.
func (o Object) Matches(at Path, pattern string) (found []Path) {
	step, rest, _ := strings.Cut(pattern, ".")
	switch value := o.At(at); {
	case value == nil:
	case pattern == "":
		found = []Path{at}
	case step == "*":
		items, _ := value.([]any)
		for i := range items {
			found = append(found, o.Matches(at.Child(strconv.Itoa(i)), rest)...)
		}
	default:
		found = o.Matches(at.Child(step), rest)
	}
	return found
}
