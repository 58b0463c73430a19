package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// document is a settings file with its comments.
type document struct {
	root yaml.Node
	// header is the text of a file that holds only comments, which the parser drops.
	header string
}

func parseDocument(text string) (*document, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	d := &document{}
	if err := yaml.Unmarshal([]byte(text), &d.root); err != nil {
		return nil, err
	}
	if len(d.root.Content) == 0 || yamldoc.IsNull(d.root.Content[0]) {
		if text = strings.TrimSpace(text); text != "" {
			d.header = text + "\n"
		}
		d.root = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode, Content: []*yaml.Node{
			yamldoc.String("kind"), yamldoc.String(kind), yamldoc.String("apiVersion"), yamldoc.String(apiVersion),
		}}}}
		return d, nil
	}
	keepBlankLines(&d.root, strings.Split(text, "\n"))
	return d, nil
}

// blankLine is a comment that stands for one while the file is a tree, which has no place for them.
const blankLine = "#aicr:blank-line"

// keepBlankLines makes the blank line above a key a part of its comment.
func keepBlankLines(root *yaml.Node, lines []string) {
	yamldoc.Visit(root, func(mapping *yaml.Node) {
		for key := range yamldoc.Entries(mapping) {
			above := key.Line - 2
			if key.HeadComment != "" {
				above -= strings.Count(key.HeadComment, "\n") + 1
			}
			if key != mapping.Content[0] && mapping.Style == 0 && above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" {
				key.HeadComment = strings.TrimSpace(blankLine + "\n" + key.HeadComment)
			}
		}
	})
}

func (d *document) encode() ([]byte, error) {
	// The encoder would spell out the tag of a merge key.
	yamldoc.Visit(&d.root, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = ""
		}
	})
	text, err := yamldoc.Encode(d.header, &d.root)
	return regexp.MustCompile(`\n+ *`+blankLine+`\n`).ReplaceAll(text, []byte("\n\n")), err
}

// set gives a row its values, or with none removes it.
func (d *document) set(r row, values []string) { set(d.root.Content[0], r.keys(), r, values) }

func set(mapping *yaml.Node, keys []string, r row, values []string) {
	i := 0
	for i < len(mapping.Content) && mapping.Content[i].Value != keys[0] {
		i += 2
	}
	if i >= len(mapping.Content) {
		mapping.Content = append(mapping.Content, yamldoc.String(keys[0]), null())
	}
	key, value := mapping.Content[i], mapping.Content[i+1]
	switch {
	case len(keys) == 1:
		replace(key, value, r.node(values, value))
	case value.Kind != yaml.AliasNode:
		if len(value.Content) == 0 {
			replace(key, value, &yaml.Node{Kind: yaml.MappingNode})
		}
		set(value, keys[1:], r, values)
	}
	// A key with a comment stays, without a value.
	if values == nil && isEmpty(value) && value.Anchor == "" && len(comments(key))+len(comments(value)) == 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

func null() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"} }

// node returns values as YAML, made of the items of old that are still right.
func (r row) node(values []string, old *yaml.Node) *yaml.Node {
	switch {
	case values == nil:
		return null()
	case r.shape == boolean || r.shape == number:
		return yamldoc.Plain(values[0])
	case r.shape == text || (r.flag == "data" && len(values) == 1): // AICR takes one folder, as text
		return scalar(values[0])
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		if r.shape == labels {
			name, label, _ := strings.Cut(value, "=")
			pair := []*yaml.Node{scalar(name), scalar(label)}
			for oldKey, oldValue := range yamldoc.Entries(old) {
				if oldKey.Value == name {
					pair[0], pair[1].LineComment, oldValue.LineComment = oldKey, oldValue.LineComment, ""
				}
			}
			node.Kind, node.Content = yaml.MappingNode, append(node.Content, pair...)
			continue
		}
		item := scalar(value)
		for _, oldItem := range yamldoc.Items(old) {
			if oldItem.Value == value && !slices.Contains(node.Content, oldItem) {
				item = oldItem
			}
		}
		node.Content = append(node.Content, item)
	}
	return node
}

func scalar(text string) *yaml.Node {
	node := yamldoc.String(text)
	if yamldoc.IsMultiline(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// replace makes value next. The comments of the items that go move above the key.
func replace(key, value, next *yaml.Node) {
	above := slices.DeleteFunc([]string{key.HeadComment, value.HeadComment, value.FootComment}, func(comment string) bool { return comment == "" })
	for _, item := range value.Content {
		if !slices.Contains(next.Content, item) {
			above = append(above, comments(item)...)
		}
	}
	key.HeadComment, next.Anchor = strings.Join(above, "\n"), value.Anchor
	beside := strings.TrimSpace(key.LineComment + " " + value.LineComment)
	if key.LineComment = beside; next.Kind == yaml.ScalarNode {
		key.LineComment, next.LineComment = "", beside
	}
	*value = *next
}

func comments(root *yaml.Node) []string {
	var found []string
	yamldoc.Visit(root, func(node *yaml.Node) {
		for _, comment := range []string{node.HeadComment, node.LineComment, node.FootComment} {
			if comment = strings.TrimSpace(strings.TrimPrefix(comment, blankLine)); comment != "" {
				found = append(found, comment)
			}
		}
	})
	return found
}

// Filled returns the text of a settings file with other values, by key from spec on. The section recipe stays only if it gets any.
func Filled(text string, byKey map[string][]string) (string, error) {
	edited, err := parseDocument(text)
	if err != nil {
		return "", err
	}
	for _, r := range table() {
		if values := byKey[r.key]; len(values) > 0 {
			edited.set(r, values)
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(byKey)), func(key string) bool { return strings.HasPrefix(key, string(Recipe)) }) {
		edited.set(row{key: string(Recipe)}, nil)
	}
	encoded, err := edited.encode()
	return string(encoded), err
}
