package manifest

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Value returns the JSON value that reaches the API server for a node: YAML 1.1
// decides what is a boolean, and a whole number is an int64 however it is written.
func Value(node *yaml.Node) any {
	switch {
	case node == nil:
		return nil
	case node.Kind == yaml.MappingNode:
		entries := make(map[string]any, len(node.Content)/2)
		for key, value := range yamldoc.Entries(node) {
			name, isText := scalar(key).(string)
			if !isText {
				name = fmt.Sprint(scalar(key))
			}
			entries[name] = Value(value)
		}
		return entries
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = Value(item)
		}
		return items
	}
	return scalar(node)
}

func scalar(node *yaml.Node) any {
	if truth, isBool := yamldoc.Bool(node); isBool {
		return truth
	}
	var whole int64
	var number float64
	var text string
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!binary" && node.Decode(&text) == nil:
		return text
	case tag == "!!int" && node.Decode(&whole) == nil:
		return whole
	case tag != "!!int" && tag != "!!float", node.Decode(&number) != nil:
		return node.Value
	case number == math.Trunc(number) && math.Abs(number) < math.MaxInt64:
		return int64(number)
	}
	return number
}

// Fields returns a new copy of the object as it reaches the API server.
func (o Object) Fields() fields.Object {
	object, _ := Value(o.Place.Node).(map[string]any)
	return object
}

// Steps returns the keys and indexes of a field such as spec.ports[0].name or data[a.b].
func Steps(field string) (steps []string) {
	for field != "" {
		var step string
		if rest, isKey := strings.CutPrefix(field, "["); isKey {
			step, field, _ = strings.Cut(rest, "]")
		} else {
			end := strings.IndexAny(field+".", ".[")
			step, field = field[:end], field[end:]
		}
		steps, field = append(steps, step), strings.TrimPrefix(field, ".")
	}
	return steps
}

// Follow returns the node that steps lead to, or nil, and the line of as much of the way as there is.
func Follow(node *yaml.Node, steps []string) (found *yaml.Node, line int) {
	if node != nil {
		line = node.Line
	}
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(yamldoc.Items(node)) {
			node, line = node.Content[i], node.Content[i].Line
			continue
		}
		for key := range yamldoc.Entries(node) {
			if key.Value == step {
				line = key.Line
			}
		}
		node = yamldoc.Lookup(node, step)
	}
	return node, line
}

// LineOf returns the line of a field, or of as much of its path as the object has.
func (o Object) LineOf(field string) int {
	_, line := Follow(o.Place.Node, Steps(field))
	return line
}
