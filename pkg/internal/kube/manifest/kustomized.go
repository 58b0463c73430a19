package manifest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Snags are the paths in an object's text that Helm takes, and that do not come through Kustomize.
type Snags struct {
	// RepeatedKeys are those that a map has twice, and BareKeys those that are numbers, dates or the like for lack of quotes. Kustomize fails on both.
	RepeatedKeys, BareKeys []string
	// Dates are values without quotes, which it rewrites as timestamps.
	Dates []string
}

// Snags reads the text again, since the nodes have only the last of a repeated key.
func (o Object) Snags() (snags Snags) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(o.text), &document) == nil && len(document.Content) > 0 {
		snags.addFrom(document.Content[0], "")
	}
	return snags
}

func (s *Snags) addFrom(node *yaml.Node, path string) {
	var date time.Time
	if node.Tag == "!!timestamp" && node.Decode(&date) == nil && date.Format(time.RFC3339Nano) != node.Value {
		s.Dates = append(s.Dates, path)
	}
	for i, item := range yamldoc.Items(node) {
		s.addFrom(item, fmt.Sprintf("%s[%d]", path, i))
	}
	counts := map[string]int{}
	for key, value := range yamldoc.Entries(node) {
		field := strings.TrimPrefix(path+"."+key.Value, ".")
		if field == "metadata.annotations" && len(value.Content) == 0 {
			continue // to Kustomize, these do not count
		}
		if counts[key.Value]++; counts[key.Value] == 2 {
			s.RepeatedKeys = append(s.RepeatedKeys, field)
		}
		if slices.Contains([]string{"!!int", "!!float", "!!bool", "!!timestamp"}, key.Tag) {
			s.BareKeys = append(s.BareKeys, field)
		}
		s.addFrom(value, field)
	}
}
