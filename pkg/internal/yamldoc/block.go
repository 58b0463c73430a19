package yamldoc

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// blockReader is a shortcut past the library's parser, which spends most of a
// command's time if there are CRDs. It reads what generators write: block maps
// and lists with simple keys and scalars. Any other entry goes to the library by
// itself, and at any doubt the reader gives up, so it never judges a document:
// it returns the library's very tree, less the comments, or nothing.
type blockReader struct {
	lines []line
	next  int
	// delegated counts the entries that went to the library.
	delegated int
}

type line struct {
	indent int
	// text follows the indent. Reading a list item turns its dash into indent.
	text string
}

func (l line) isBlank() bool { return l.text == "" || l.text[0] == '#' }
func (l line) isItem() bool  { return l.text == "-" || strings.HasPrefix(l.text, "- ") }

// readBlock returns nil for a document that the library must parse.
func readBlock(text string) *yaml.Node {
	if !strings.HasSuffix(text, "\n") || holdsUnusual(text) {
		return nil
	}
	r := blockReader{lines: make([]line, 0, strings.Count(text, "\n"))}
	for whole := range strings.SplitSeq(text[:len(text)-1], "\n") {
		rest := strings.TrimLeft(whole, " ")
		r.lines = append(r.lines, line{indent: len(whole) - len(rest), text: rest})
	}
	if r.next = r.skipBlank(0); !r.opensCollection(r.next) {
		return nil
	}
	if root := r.collection(0); r.next == len(r.lines) {
		return root
	}
	return nil
}

// holdsUnusual finds bad UTF-8, what YAML forbids, and its other line breaks.
func holdsUnusual(text string) bool {
	for _, r := range text {
		if r >= ' ' && r <= '~' {
			continue
		}
		if (r < 0xa0 && r != '\n' && r != '\t') || r == '\u2028' || r == '\u2029' || r == '\ufeff' || (r >= '\ufffd' && r <= '\uffff') {
			return true
		}
	}
	return false
}

func (r *blockReader) skipBlank(i int) int {
	for i < len(r.lines) && r.lines[i].isBlank() {
		i++
	}
	return i
}

// indentAt is -1 past the end.
func (r *blockReader) indentAt(i int) int {
	if i == len(r.lines) {
		return -1
	}
	return r.lines[i].indent
}

func (r *blockReader) opensCollection(i int) bool {
	return i < len(r.lines) && (r.lines[i].isItem() || simpleKey(r.lines[i].text) != "")
}

// collection reads the map or list that starts on the next line.
func (r *blockReader) collection(depth int) *yaml.Node {
	first := r.lines[r.next]
	node := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: r.next + 1, Column: first.indent + 1}
	if first.isItem() {
		node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
	}
	for r.indentAt(r.next) == first.indent && r.lines[r.next].isItem() == first.isItem() {
		if depth > MaxDepth || !r.entry(node, depth) {
			return nil
		}
		r.next = r.skipBlank(r.next)
	}
	return node
}

// entry adds the next key and value, or the next item, to parent.
func (r *blockReader) entry(parent *yaml.Node, depth int) bool {
	start, current := r.next, r.lines[r.next]
	var key []*yaml.Node
	lead := len("-")
	if !current.isItem() {
		name := simpleKey(current.text)
		if name == "" {
			return r.delegate(parent)
		}
		key, lead = []*yaml.Node{scalarAt(name, 0, start, current.indent)}, len(name)+len(":")
	}
	rest := strings.TrimLeft(current.text[lead:], " ")
	value := line{indent: current.indent + len(current.text) - len(rest), text: rest}

	var node *yaml.Node
	switch below := r.skipBlank(start + 1); {
	case current.isItem() && simpleKey(rest) != "":
		r.lines[start] = value
		node = r.collection(depth + 1)
	case rest == "" && r.belongs(below, current) && r.opensCollection(below):
		r.next = below
		node = r.collection(depth + 1)
	default:
		if node = r.scalar(value, current.indent); node == nil {
			return r.delegate(parent)
		}
	}
	parent.Content = append(append(parent.Content, key...), node)
	return node != nil
}

// belongs reports whether line i is part of the entry that starts with first.
// A map's list need not be indented.
func (r *blockReader) belongs(i int, first line) bool {
	return r.indentAt(i) > first.indent || (r.indentAt(i) == first.indent && r.lines[i].isItem() && !first.isItem())
}

// delegate has the library parse the next entry, as a document of its own.
func (r *blockReader) delegate(parent *yaml.Node) bool {
	start, first := r.next, r.lines[r.next]
	// Starting a parser costs as much as parsing many lines.
	if r.delegated++; r.delegated > 16+len(r.lines)/32 {
		return false
	}
	// Markers, directives and explicit keys reach beyond one entry.
	if !first.isItem() && simpleKey(first.text) == "" && !strings.ContainsAny(first.text[:1], `"'$<`) {
		return false
	}
	for r.next = r.skipBlank(start + 1); r.belongs(r.next, first); {
		r.next = r.skipBlank(r.next + 1)
	}
	var text []byte
	for _, l := range r.lines[start:r.next] {
		text = append(text, strings.Repeat(" ", l.indent)+l.text+"\n"...)
	}
	// The parser's limit on depth, and where it puts an explicit key's missing value, depend on the rest.
	const tooShortToNestDeeply = 16 << 10
	if len(text) > tooShortToNestDeeply || bytes.Contains(text, []byte("? ")) || bytes.Contains(text, []byte("?\n")) || bytes.Contains(text, []byte("?\t")) {
		return false
	}
	node, err := parseYAML(text)
	if err != nil || node.Kind != parent.Kind {
		return false
	}
	Visit(node, func(node *yaml.Node) { node.Line += start })
	parent.Content = append(parent.Content, node.Content...)
	return true
}
