package kustomize

import (
	"encoding/json"
	"regexp"
	"strings"
)

// WithoutContents takes out of a message of Kustomize's the objects, values and patches that it quotes, which may be secret.
func WithoutContents(message string) string {
	if start, quoted, found := strings.Cut(message, "ID conflict: ["); found {
		var first struct {
			Kind     string
			Metadata struct{ Name string }
		}
		_ = json.NewDecoder(strings.NewReader(quoted)).Decode(&first) // the message stands without the name
		message = start + "ID conflict: " + first.Kind + " " + first.Metadata.Name
	}
	for _, quote := range []struct{ pattern, instead string }{
		{": node contents:\n.*", ""},
		{" for the following resource:\n.*", ""},
		{`\n\*+ Too many possible referral targets.*`, ""},
		{" with config: `\n.*\n`:", ":"},
		{`\[patch: ".*"\]`, "an inline patch"},
		{`(StrategicMergeTransformer): \w+ [^\n]*(: [^\n]*|\n.*): [\w ]+$`, "$1: an inline patch is no object"},
		{`decoding [\[{].*[\]}]: json:`, "json:"},
		{`map\[string\]interface \{\}[({].*?[)}]: (json|yaml): `, "$1: "},
		{`literal sources \[.*, expected key=value`, "a literal is not key=value"},
		{`(is out of bounds) for value .*`, "$1"},
	} {
		message = regexp.MustCompile("(?s)"+quote.pattern).ReplaceAllString(message, quote.instead)
	}
	return message
}
