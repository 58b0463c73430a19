package helmchart

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
)

// Document is one YAML document that a chart renders.
type Document struct {
	// Source is the template, from the chart's name on.
	Source string
	// Text ends in blanks only where they may be data, so that equal objects mostly have equal texts.
	Text []byte
}

// Equal reports whether two documents have the same source and text.
func (d Document) Equal(other Document) bool {
	return d.Source == other.Source && bytes.Equal(d.Text, other.Text)
}

// cut returns the documents of a text as Helm finds them, which is not quite as YAML does. Each but the last has lost its line break.
func cut(text []byte) [][]byte {
	return bytes.Split(bytes.TrimPrefix(bytes.TrimLeftFunc(text, unicode.IsSpace), []byte("---")), []byte("\n---"))
}

// appendTemplate takes the output of a template, in which both Helms drop the blanks before a separator.
func appendTemplate(documents []Document, source string, text []byte) []Document {
	parts := cut(text)
	for i, part := range parts[:len(parts)-1] {
		parts[i] = bytes.TrimSpace(part)
	}
	return appendPrinted(documents, source, parts...)
}

// appendPrinted takes documents as Helm prints them, with a line break after each.
func appendPrinted(documents []Document, source string, parts ...[]byte) []Document {
	for _, part := range parts {
		text := slices.Concat(bytes.TrimLeftFunc(part, unicode.IsSpace), []byte("\n"))
		if !endsInData(text) {
			text = append(bytes.TrimRightFunc(text, unicode.IsSpace), '\n')
		}
		if len(text) > 1 {
			documents = append(documents, Document{Source: source, Text: text})
		}
	}
	return documents
}

// blockHeader matches the line that starts a block scalar, and has its indicators as a group.
var blockHeader = regexp.MustCompile(`[|>]([-+1-9]{0,2})\s*(\s#.*)?$`)

// endsInData is false if the blanks at the end of a YAML text mean no more than one line break.
func endsInData(text []byte) bool {
	rest := bytes.TrimRightFunc(text, unicode.IsSpace)
	blanks := text[len(rest):]
	if len(rest) == 0 || len(blanks) <= 1 {
		return false
	} else if len(bytes.Trim(blanks, " \r\n")) > 0 {
		return true
	}
	// Go up through the lines that the last one lies within.
	for depth := len(rest); depth > 0 && len(rest) > 0; {
		start := bytes.LastIndexByte(rest, '\n') + 1
		line := bytes.TrimLeft(rest[start:], " ")
		if indent := len(rest) - start - len(line); indent < depth {
			if header := blockHeader.FindSubmatch(line); header != nil && (bytes.ContainsRune(blanks, ' ') || bytes.ContainsRune(header[1], '+')) {
				return true
			}
			depth = indent
		}
		rest = bytes.TrimRightFunc(rest[:start], unicode.IsSpace)
	}
	return false
}
