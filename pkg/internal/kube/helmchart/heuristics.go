package helmchart

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// ReadsClock reports whether a template of the chart seems to call now.
func ReadsClock(files filetree.Tree) bool {
	call := regexp.MustCompile(`\{\{[^}"/]*\bnow\b|[( ]now[ )|][^{]*\}\}`)
	for name, file := range files {
		if strings.Contains(name, "templates/") && !strings.HasSuffix(name, "NOTES.txt") && bytes.Contains(file.Data, []byte("now")) && call.Match(file.Data) {
			return true
		}
	}
	return false
}
