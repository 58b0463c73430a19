package versions

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// read returns nil for what is not one YAML document.
func read(text string) *yaml.Node {
	plain, _ := yamldoc.Text("", []byte(text))
	place, err := yamldoc.ParseOne("", plain, yamldoc.Standard)
	if err != nil {
		return nil
	}
	return place.Node
}

// pathTo returns the keys and indices that lead to a scalar. Unlike its line, they outlast edits.
func pathTo(node *yaml.Node, at spot) ([]string, bool) {
	if node == nil || node.Kind == yaml.ScalarNode {
		return nil, node != nil && node.Line == at.line && node.Column == at.column
	}
	for i, child := range node.Content {
		step := strconv.Itoa(i)
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			step = node.Content[i-1].Value
		}
		if path, found := pathTo(child, at); found {
			return append([]string{step}, path...), true
		}
	}
	return nil, false
}

func follow(node *yaml.Node, path []string) *yaml.Node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(yamldoc.Items(node)) {
			node = node.Content[i]
		} else {
			node = yamldoc.Lookup(node, step)
		}
	}
	return node
}

// isSame compares what two documents say, whatever their style and the order of their keys.
func isSame(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return a.Value == b.Value || (yamldoc.IsNull(a) && yamldoc.IsNull(b))
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, isSame)
	}
	for key, value := range yamldoc.Entries(a) {
		if !isSame(value, yamldoc.Lookup(b, key.Value)) {
			return false
		}
	}
	return true
}
