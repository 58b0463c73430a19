package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// quoteBareTags quotes the scalars that have the tag "!", which makes them
// strings to Helm and Kubernetes. The parser here drops that tag.
func quoteBareTags(root *yaml.Node, text string) {
	if !mayHaveBareTag(text) {
		return
	}
	lines := strings.Split(strings.NewReplacer("\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text), "\n")
	Visit(root, func(node *yaml.Node) {
		if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Line > len(lines) || !strings.Contains(lines[node.Line-1], "!") {
			return
		}
		line := []rune(lines[node.Line-1])
		rest := string(line[min(node.Column-1, len(line)):])
		if node.Anchor != "" {
			rest = strings.TrimLeft(strings.TrimPrefix(rest, "&"+node.Anchor), " \t")
		}
		if strings.HasPrefix(rest, "!") && node.Value != "<<" {
			node.Style, node.Tag = yaml.DoubleQuotedStyle, "!!str"
		}
	})
}

// mayHaveBareTag looks for "!" by itself or in its long form, "!<!>".
func mayHaveBareTag(text string) bool {
	for found := true; found; {
		if _, text, found = strings.Cut(text, "!"); found && (text == "" || text[0] <= ' ' || text[0] > '~' || text[0] == '<') {
			return true
		}
	}
	return false
}
