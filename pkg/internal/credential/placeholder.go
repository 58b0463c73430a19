package credential

import (
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// action stands for a template's action, which a chart fills in later.
const action = "TEMPLATE_ACTION"

var (
	actionLine = regexp.MustCompile(`(?m)^[ \t]*\{\{[^\n]*\}\}[ \t]*$`)
	anyAction  = regexp.MustCompile(`\{\{.*?\}\}`)
	// placeholder is filled in later: by a template, a shell, Kubernetes, Argo CD or printf.
	placeholder = regexp.MustCompile(action + `|\{\{|\$\w*(\{[^{}]*\}|\([^()]*\))|^\$([A-Z_][A-Z\d_]*|\d|[a-z_]+|[\w-]+([.:][\w-]+)+)$|^<.*>$|^\{\w*\}$|^%(s|v|\w+%|[({].*)$|^__\w+__$`)
	// pointer says where a credential is kept, or is one that is encrypted.
	pointer = regexp.MustCompile(`^(\w[\w+.-]*://|(vault|env|file|secret|arn):\S|os\.environ/|ENC\[|\.?(/[a-z_.][\w.-]*){2,}$)`)
	// words are joined as in the name of a Secret or of its key, all in one case.
	words = regexp.MustCompile(`^\.?([a-z]{1,15}\d{0,2}([-_./]([a-z]{1,15}\d{0,2}|[a-z]\d+[a-z]|\d{1,4}))*|[A-Z]{1,15}\d?(_[A-Z]{1,15}\d?)*)$`)
)

// withoutActions makes YAML of a template.
func withoutActions(text string) []byte {
	text = actionLine.ReplaceAllString(string(yamldoc.Normalize([]byte(text))), "")
	return []byte(anyAction.ReplaceAllString(text, action))
}

// looksRandom reports whether text is more likely a generated value than a name.
func looksRandom(text string) bool {
	const shortest, longestWord = 8, 15
	if len(text) < shortest || !strings.ContainsAny(text, "0123456789") || strings.Contains(text, " ") || words.MatchString(text) {
		return false
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-./", r) }) {
		if len(part) > longestWord || part != strings.ToLower(part) {
			return true
		}
	}
	return false
}

// isStub reports whether what stands for a credential in an example is plainly none.
func isStub(text string) bool {
	lower := strings.ToLower(text)
	for _, sign := range []string{"...", "…", "xxx", "***", "your", "example", "changeme", "redacted"} {
		if strings.Contains(lower, sign) {
			return true
		}
	}
	return words.MatchString(text) && (strings.Contains(lower, "pass") || strings.Contains(lower, "secret") || strings.Contains(lower, "token") || lower == "pwd" || lower == "pw")
}
