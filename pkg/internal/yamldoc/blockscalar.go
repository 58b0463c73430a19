package yamldoc

import (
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
	switch text := first.text; {
	case text == "":
	case text == "|" || text == "|-":
		style = yaml.LiteralStyle
		if value, end = r.literal(indent); text == "|" {
			value += "\n"
		}
	case isQuoted(text, '"'):
		value, style, end = text[1:len(text)-1], yaml.DoubleQuotedStyle, r.next+1
	case isQuoted(text, '\''):
		value, style, end = text[1:len(text)-1], yaml.SingleQuotedStyle, r.next+1
	case isAlphanumeric(text[0]):
		value, end = r.plain(text, indent)
	}
	if end == 0 || r.indentAt(r.skipBlank(end)) > indent {
		return nil
	}
	node := scalarAt(value, style, r.next, first.indent)
	r.next = end
	return node
}

// isQuoted is true only for a string without escapes.
func isQuoted(text string, quote byte) bool {
	return text[0] == quote && strings.IndexByte(text[1:], quote) == len(text)-2 && len(text) > 1 && !strings.Contains(text, `\`)
}

// plain joins the lines of an unquoted scalar. It returns the line after them, or 0.
func (r *blockReader) plain(first string, indent int) (value string, end int) {
	parts := []string{first}
	for end = r.next + 1; r.indentAt(end) > indent && !r.lines[end].isBlank(); end++ {
		parts = append(parts, r.lines[end].text)
	}
	for _, part := range parts {
		if strings.Contains(part, ": ") || strings.ContainsAny(part, "#\t") || strings.HasSuffix(part, ":") || strings.HasSuffix(part, " ") {
			return "", 0
		}
	}
	return strings.Join(parts, " "), end
}

// literal reads the lines below "|", without the last line break. It returns the line after them, or 0.
func (r *blockReader) literal(indent int) (value string, end int) {
	margin := r.indentAt(r.next + 1)
	if margin <= indent || r.lines[r.next+1].text == "" || r.lines[r.next+1].text[0] == '\t' {
		return "", 0
	}
	var text strings.Builder
	for end = r.next + 1; r.indentAt(end) >= margin || (end < len(r.lines) && r.lines[end].text == ""); end++ {
		text.WriteString(strings.Repeat(" ", max(r.lines[end].indent-margin, 0)))
		text.WriteString(r.lines[end].text)
		text.WriteByte('\n')
	}
	return strings.TrimRight(text.String(), "\n"), end
}
