package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a misspelling of.
func Nearest(word string, candidates []string) (string, bool) {
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < bestDistance && distance < len(candidate) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// Suggest words the remedy for an unknown name: the nearest candidate, or
// else the choice there is.
func Suggest(word string, candidates []string) string {
	if nearest, ok := Nearest(word, candidates); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	const mostListed = 25
	names := slices.Compact(slices.Sorted(slices.Values(candidates)))
	switch {
	case len(names) == 0:
		return "remove it"
	case len(names) > mostListed:
		names = append(names[:mostListed], "...")
	}
	return "use one of: " + strings.Join(names, ", ")
}
