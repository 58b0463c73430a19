package values

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// WrittenNumber is a number, such as 580.10 or 0123, that would not print as it was written.
type WrittenNumber string

// Value returns the number that YAML reads.
func (n WrittenNumber) Value() any {
	var number any
	_ = yamldoc.Plain(string(n)).Decode(&number) // it was decoded before
	return number
}

// MarshalYAML implements yaml.Marshaler.
func (n WrittenNumber) MarshalYAML() (any, error) { return yamldoc.Plain(string(n)), nil }

// Format prints the text, unless the verb asks for the number in another form.
func (n WrittenNumber) Format(out fmt.State, verb rune) {
	format := fmt.FormatString(out, verb)
	switch isDigits := strings.Trim(string(n), "0123456789") == ""; {
	case verb == 'd' && isDigits:
		fmt.Fprintf(out, fmt.FormatString(out, 's'), string(n))
	case strings.ContainsRune("vsq", verb):
		fmt.Fprintf(out, format, string(n))
	default:
		fmt.Fprintf(out, format, n.Value())
	}
}

func isNumber(scalar *yaml.Node) bool {
	tag := scalar.ShortTag()
	return tag == "!!int" || tag == "!!float"
}
