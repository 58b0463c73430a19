// Package markup keeps users' text as text in the languages that aicr writes.
package markup

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Printable replaces control characters by escapes, so that text stays on one
// line and cannot steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// Shell returns text as one word of a POSIX shell.
func Shell(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@+,", r))
	}) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Text returns text for a paragraph of Markdown.
func Text(text string) string {
	var escaped strings.Builder
	for _, r := range Printable(text) {
		if strings.ContainsRune("\\`*_[]<>&|~$!#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Code returns text as a Markdown code span, or "" for no text.
func Code(text string) string {
	if text == "" {
		return ""
	}
	fence := fenceFor(text, "`")
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + Printable(text) + fence
}

// Cell is Code for a cell of a Markdown table.
func Cell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Block returns lines, which end in a line break, as a fenced Markdown block.
func Block(language, lines string) string {
	fence := fenceFor(lines, "```")
	return fence + language + "\n" + lines + fence + "\n"
}

func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// Mermaid returns text for use within a quoted Mermaid label.
func Mermaid(text string) string {
	var label strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -./:", r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Wrap breaks text into indented lines that fit 100 columns, as far as its words allow.
func Wrap(indent, text string) string {
	const width = 100
	var out strings.Builder
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(indent)+len(line)+1+len(word) > width {
				out.WriteString(indent + line + "\n")
				line = ""
			}
			line = strings.TrimPrefix(line+" "+Printable(word), " ")
		}
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}
