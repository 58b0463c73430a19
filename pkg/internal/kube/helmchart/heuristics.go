package helmchart

import (
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// ReadsClock reports whether a template of the chart seems to call now.
func ReadsClock(files filetree.Tree) bool {
	word := regexp.MustCompile(`now\b`) // far quicker to rule out, and not in "unknown"
	call := regexp.MustCompile(`\{\{[^}"/]*\bnow\b|[( ]now[ )|][^{]*\}\}`)
	for name, file := range files {
		if strings.Contains(name, "templates/") && !strings.HasSuffix(name, "NOTES.txt") && word.Match(file.Data) && call.Match(file.Data) {
			return true
		}
	}
	return false
}
