package yamldoc

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// simpleKey returns the key that text starts with, if it is a plain word.
func simpleKey(text string) string {
	const longest = 500 // YAML allows 1024
	for i := range min(len(text), longest) {
		switch c := text[i]; {
		case c == ':' && (i+1 == len(text) || text[i+1] == ' '):
			return text[:i]
		case !isAlphanumeric(c) && (i == 0 || !strings.ContainsRune("-_./", rune(c))):
			return ""
		}
	}
	return ""
}

func isAlphanumeric(c byte) bool {
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')
}

// scalarAt takes a line and a column that count from 0.
func scalarAt(value string, style yaml.Style, line, column int) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Style: style, Value: value, Line: line + 1, Column: column + 1}
	node.Tag = node.ShortTag()
	return node
}

// scalar reads the value that starts with first, in a collection at the given
// indent. It returns nil, and reads nothing, unless that is a simple scalar.
func (r *blockReader) scalar(first line, indent int) *yaml.Node {
	var value string
	var style yaml.Style
	var end int
	var ok bool
	if first.text == "|" || first.text == "|-" || first.text == "|+" {
		style = yaml.LiteralStyle
		value, end, ok = r.literal(first.text, indent)
	} else if value, end, ok = r.folded(first.text, indent); ok {
		value, style, ok = unquote(value)
	}
	if !ok || r.indentAt(r.skipBlank(end)) > indent {
		return nil
	}
	node := scalarAt(value, style, r.next, first.indent)
	r.next = end
	return node
}

// folded joins the lines of a plain or quoted scalar, and returns the line after them.
func (r *blockReader) folded(first string, indent int) (text string, end int, ok bool) {
	parts := []string{first}
	for end = r.next + 1; r.indentAt(end) > indent && !r.lines[end].isBlank(); end++ {
		parts = append(parts, r.lines[end].text)
	}
	return strings.Join(parts, " "), end, !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || strings.HasSuffix(part, " ") || strings.Contains(part, "\t")
	})
}

// unquote takes text only if all of it is one scalar, without backslash escapes.
func unquote(text string) (value string, style yaml.Style, ok bool) {
	switch opening, closed := text[0], len(text) > 1 && text[len(text)-1] == text[0]; {
	case opening == '"' && closed:
		value = text[1 : len(text)-1]
		return value, yaml.DoubleQuotedStyle, !strings.ContainsAny(value, `"\`)
	case opening == '\'' && closed:
		value = text[1 : len(text)-1]
		return strings.ReplaceAll(value, "''", "'"), yaml.SingleQuotedStyle, strings.Count(value, "'") == 2*strings.Count(value, "''")
	case isAlphanumeric(opening) || strings.ContainsRune("^$(./", rune(opening)):
		return text, 0, !strings.Contains(text, ": ") && !strings.Contains(text, " #") && !strings.HasSuffix(text, ":")
	}
	return "", 0, false
}

// literal reads the lines below a header such as "|-", and returns the line after them.
func (r *blockReader) literal(header string, indent int) (value string, end int, ok bool) {
	start := r.next + 1
	margin, size := r.indentAt(start), 0
	if margin <= indent || r.lines[start].text == "" || r.lines[start].text[0] == '\t' {
		return "", 0, false
	}
	for end = start; r.indentAt(end) >= margin || (end < len(r.lines) && r.lines[end].text == ""); end++ {
		size += len(r.lines[end].text) + 1
	}
	var text strings.Builder
	text.Grow(size)
	for _, l := range r.lines[start:end] {
		text.WriteString(strings.Repeat(" ", max(l.indent-margin, 0)))
		text.WriteString(l.text)
		text.WriteByte('\n')
	}
	value = text.String()
	switch content := strings.TrimRight(value, "\n"); header {
	case "|-":
		value = content
	case "|":
		value = value[:len(content)+1]
	}
	return value, end, true
}
