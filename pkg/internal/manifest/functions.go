package manifest

import (
	"fmt"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// functions are those of AICR's manifest templates.
func functions() template.FuncMap {
	return template.FuncMap{
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"nindent":  nindent,
		"toString": func(value any) string { return fmt.Sprintf("%v", value) },
		// Unlike Sprig's, this default leaves false and 0 alone. Real manifests rely on it.
		"default": func(fallback, value any) any {
			if value == nil || value == "" {
				return fallback
			}
			return value
		},
		"replace": func(old, replacement, text string) (string, error) {
			if len(text)+strings.Count(text, old)*len(replacement) > yamldoc.MaxFileSize {
				return "", tooLong()
			}
			return strings.ReplaceAll(text, old, replacement), nil
		},
		"trimSuffix": func(suffix, text string) string { return strings.TrimSuffix(text, suffix) },
		"trunc": func(length int, text string) string {
			if length < 0 {
				return text[max(len(text)+length, 0):]
			}
			return text[:min(length, len(text))]
		},
	}
}

func nindent(width int, text string) (string, error) {
	if width < 0 || width > yamldoc.MaxFileSize/(strings.Count(text, "\n")+1) {
		return "", tooLong()
	}
	var result strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		result.WriteByte('\n')
		if line != "" {
			result.WriteString(strings.Repeat(" ", width) + line)
		}
	}
	return result.String(), nil
}
