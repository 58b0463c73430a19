package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// RepeatedKeys returns the paths of the keys that a map has twice in the object's text. Its nodes have only the last of those.
// As to Kustomize, annotations that are empty do not count.
func (o Object) RepeatedKeys() []string {
	var document yaml.Node
	if yaml.Unmarshal([]byte(o.text), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return repeatedKeys(document.Content[0], "")
}

func repeatedKeys(node *yaml.Node, path string) (repeated []string) {
	for i, item := range yamldoc.Items(node) {
		repeated = append(repeated, repeatedKeys(item, fmt.Sprintf("%s[%d]", path, i))...)
	}
	counts := map[string]int{}
	for key, value := range yamldoc.Entries(node) {
		field := strings.TrimPrefix(path+"."+key.Value, ".")
		if field == "metadata.annotations" && len(value.Content) == 0 {
			continue
		}
		if counts[key.Value]++; counts[key.Value] == 2 {
			repeated = append(repeated, field)
		}
		repeated = append(repeated, repeatedKeys(value, field)...)
	}
	return repeated
}
