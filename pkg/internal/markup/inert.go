package markup

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// GitHub's runner takes a line for a command if it starts with "::" after any space and has another.
// It takes "##[" anywhere, as Azure's takes "##vso[" and TeamCity's "##teamcity[".
var (
	lineCommand   = regexp.MustCompile(`(?m)^([\s\p{Z}]*)(::.*::)`)
	inlineCommand = regexp.MustCompile(`(?i)(##(?:vso|teamcity)?)\[`)
)

// WipeLine clears the line of a terminal that shows progress.
const WipeLine = "\r\x1b[K"

// Inert returns lines that neither steer a terminal nor give a command to a CI runner.
// Line breaks and tabs stay.
func Inert(lines string) string {
	lines = escapeControls(lines)
	if strings.Contains(lines, "::") {
		lines = lineCommand.ReplaceAllString(lines, `$1\$2`)
	}
	if strings.Contains(lines, "##") {
		lines = inlineCommand.ReplaceAllString(lines, `$1\[`)
	}
	return lines
}

// InertJSON is Inert for a JSON document, whose value stays the same.
func InertJSON(document string) string {
	if document = escapeControls(document); strings.Contains(document, "##") {
		return inlineCommand.ReplaceAllString(document, `$1\u005b`)
	}
	return document
}

func escapeControls(text string) string {
	steers := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if text = strings.ToValidUTF8(text, "\ufffd"); !strings.ContainsFunc(text, steers) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if steers(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
