package quirks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

// Condition lists, by dotted path, the values to look for. In a path * is each item or key, and in a value any text. An absent value is "".
type Condition map[string][]string

// Holds reports whether, in a part of an object, each path of when has one of its values, and none of unless has.
func Holds(when, unless Condition, whole fields.Object, part fields.Path) bool {
	has := func(dotted string, wanted []string) bool {
		texts := []string{""}
		if found := whole.Matches(part, dotted); len(found) > 0 {
			texts = nil
			for _, at := range found {
				texts = append(texts, fmt.Sprint(whole.At(at)))
			}
		}
		return slices.ContainsFunc(wanted, func(pattern string) bool {
			return slices.ContainsFunc(texts, func(text string) bool {
				// A slash is no different here. A bad pattern is refused when it is read.
				matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
				return matches
			})
		})
	}
	for dotted, wanted := range when {
		if !has(dotted, wanted) {
			return false
		}
	}
	for dotted, wanted := range unless {
		if has(dotted, wanted) {
			return false
		}
	}
	return true
}

// Matches returns the paths below part that fit any of some patterns, which spaces separate.
func Matches(whole fields.Object, part fields.Path, patterns string) (found []fields.Path) {
	for pattern := range strings.SplitSeq(patterns, " ") {
		found = append(found, whole.Matches(part, pattern)...)
	}
	return found
}
