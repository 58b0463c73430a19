package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// functions are those of AICR's manifest templates. Each text that they make goes through made.
func functions(made func(string) (string, error)) template.FuncMap {
	return template.FuncMap{
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(withSafeBlocks(value))
			if err != nil {
				return "", err
			}
			return made(strings.TrimSuffix(string(text), "\n"))
		},
		"nindent": func(width int, text string) (string, error) {
			if width < 0 || width > yamldoc.MaxFileSize/(strings.Count(text, "\n")+1) {
				return "", tooLong()
			}
			return made(nindent(width, text))
		},
		"toString": func(value any) (string, error) { return made(fmt.Sprint(value)) },
		"quote": func(value any) (string, error) {
			if value == nil {
				return "", refusal{"it quotes a value that is not set", `set the value (templates find it under index .Values "<component>"), or use default`}
			}
			return made(strconv.Quote(fmt.Sprint(value)))
		},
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
			return made(strings.ReplaceAll(text, old, replacement))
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

// withSafeBlocks has those strings quoted that the encoder would get wrong as a block.
func withSafeBlocks(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = withSafeBlocks(field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withSafeBlocks(item)
		}
		return items
	case string:
		if yamldoc.IsMultiline(value) {
			return new(yamldoc.Writable(yamldoc.String(value)))
		}
	}
	return value
}

func nindent(width int, text string) string {
	var result strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		result.WriteByte('\n')
		if line != "" {
			result.WriteString(strings.Repeat(" ", width) + line)
		}
	}
	return result.String()
}
