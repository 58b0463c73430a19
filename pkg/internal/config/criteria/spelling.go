package criteria

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Known returns, sorted, own and the values that AICR v0.11.1 takes for a criterion, whether or not an overlay has them.
func Known(criterion string, own []string) []string {
	known := slices.Concat(own, map[string][]string{
		"service":     {"aks", "eks", "gke", "kind", "oke"},
		"accelerator": {"a100", "b200", "gb200", "h100", "l40"},
		"intent":      {"inference", "training"},
		"os":          {"amazonlinux", "cos", "rhel", "ubuntu"},
		"platform":    {"dynamo", "kubeflow"},
	}[criterion])
	slices.Sort(known)
	return slices.Compact(known)
}

// CheckStated is for the criteria that a file states of itself, at place. Those may be new ones, so it
// refuses only a slip of the hand in a known value. own, if not nil, gives the known values besides AICR's.
func (c *Criteria) CheckStated(place yamldoc.Place, own func(criterion string) []string) error {
	if c == nil {
		return nil
	}
	var problems problem.List
	for name, stated := range c.Words() {
		value, known := strings.ToLower(*stated), Known(name, nil)
		if own != nil {
			known = Known(name, own(name))
		}
		if meant := Meant(value, known); meant != "" {
			problems.Add(place.At(name), fmt.Sprintf("unknown %s %q", name, *stated), fmt.Sprintf("did you mean %q?", meant))
		}
	}
	return problems.Err()
}

// Meant returns the known value that value is a slip of, or "".
func Meant(value string, known []string) string {
	if i := slices.IndexFunc(known, func(meant string) bool { return isSlip(value, meant) }); i >= 0 && !slices.Contains(known, value) {
		return known[i]
	}
	return ""
}

// isSlip reports whether value is meant with two characters swapped or a letter doubled, or in a long word with any one
// mistake. Short names and numbers that differ by one character are mostly both real: gke and rke, gb200 and gh200.
func isSlip(value, meant string) bool {
	const digits, longWord = "0123456789", 5
	for i := range len(meant) {
		char := meant[i : i+1]
		if (!strings.Contains(digits, char) && value == meant[:i]+char+meant[i:]) || (i > 0 && value == meant[:i-1]+char+meant[i-1:i]+meant[i+1:]) {
			return true
		}
	}
	return len(meant) >= longWord && !strings.ContainsAny(value+meant, digits) && levenshtein.ComputeDistance(value, meant) == 1
}
