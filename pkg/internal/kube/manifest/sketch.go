package manifest

import (
	"bytes"
	"regexp"
)

// Placeholder stands for an action in what WithoutActions returns.
const Placeholder = "TEMPLATED"

var (
	action      = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$\{[^}\n]*\}`)
	onlyActions = regexp.MustCompile(`(?m)^(?:[ \t]*` + Placeholder + `)+[ \t]*$`)
)

// WithoutActions makes of a template, be it Go's, Jinja's or a shell's, what is most often YAML of the same lines.
func WithoutActions(template []byte) []byte {
	return onlyActions.ReplaceAll(action.ReplaceAllFunc(template, func(found []byte) []byte {
		lineEnds := bytes.Repeat([]byte("\n"), bytes.Count(found, []byte("\n")))
		if bytes.Contains(found, []byte("nindent")) {
			return lineEnds // what it prints starts on the next line
		}
		return append([]byte(Placeholder), lineEnds...)
	}), nil)
}
