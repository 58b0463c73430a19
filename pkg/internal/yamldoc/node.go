package yamldoc

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Entries yields the keys and values of a map, and nothing for any other node.
func Entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content) && yield(node.Content[i], node.Content[i+1]); {
			i += 2
		}
	}
}

// Lookup follows keys through maps, and returns nil where one is missing.
func Lookup(node *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return node
	}
	for key, value := range Entries(node) {
		if key.Value == keys[0] {
			return Lookup(value, keys[1:]...)
		}
	}
	return nil
}

// Scalar returns the text of the scalar at keys, or "" if it is absent or null.
func Scalar(node *yaml.Node, keys ...string) string {
	if found := Lookup(node, keys...); found != nil && !IsNull(found) {
		return found.Value
	}
	return ""
}

// Items returns the items of the list at keys, and none if there is no list.
func Items(node *yaml.Node, keys ...string) []*yaml.Node {
	if found := Lookup(node, keys...); found != nil && found.Kind == yaml.SequenceNode {
		return found.Content
	}
	return nil
}

// Visit calls visit for node, if there is one, and for each node below it.
func Visit(node *yaml.Node, visit func(*yaml.Node)) {
	if node == nil {
		return
	}
	visit(node)
	for _, child := range node.Content {
		Visit(child, visit)
	}
}

// IsNull reports whether node is a null, however it is spelt.
func IsNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Bool reads a node as YAML 1.1 does, which is what Helm and Kubernetes speak.
func Bool(node *yaml.Node) (value, ok bool) {
	if node.Kind != yaml.ScalarNode || (node.Style != 0 && node.Tag != "!!bool") {
		return false, false
	}
	switch node.Value {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// Plain returns an unquoted scalar: a number, a boolean or a null.
func Plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// String returns a scalar that YAML 1.1 and 1.2 both read as this very string.
func String(text string) *yaml.Node {
	node := Plain(text)
	_, isBool := Bool(node)
	switch {
	case strings.Contains(text, "\n"):
		node.Style = yaml.LiteralStyle
	case isBool, node.ShortTag() != "!!str", text == "=", text == "<<", strings.Trim(text, "0123456789:._+-") == "" && strings.Contains(text, ":"):
		node.Style = yaml.DoubleQuotedStyle
	}
	node.Tag = "!!str"
	return node
}

// Place is a node and the file it came from. Its zero Node stands for the
// whole file.
type Place struct {
	File string
	Node *yaml.Node
}

// Position returns where the place starts.
func (p Place) Position() problem.Position {
	if p.Node == nil {
		return problem.Position{File: p.File}
	}
	return problem.Position{File: p.File, Line: p.Node.Line}
}

// Field returns the place of a map's value, or p itself if there is none.
func (p Place) Field(name string) Place {
	if value := Lookup(p.Node, name); value != nil {
		return Place{File: p.File, Node: value}
	}
	return p
}

// Item returns the place of a list's item, or p itself if there is none.
func (p Place) Item(i int) Place {
	if p.Node != nil && p.Node.Kind == yaml.SequenceNode && i < len(p.Node.Content) {
		return Place{File: p.File, Node: p.Node.Content[i]}
	}
	return p
}

// At returns the position of a map's value, or of the map if there is none.
func (p Place) At(field string) problem.Position { return p.Field(field).Position() }

// AtItem returns the position of an item of the list in field.
func (p Place) AtItem(field string, i int) problem.Position { return p.Field(field).Item(i).Position() }
