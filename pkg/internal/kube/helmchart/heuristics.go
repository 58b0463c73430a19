package helmchart

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// AsksFor returns those of apis that a template of the chart asks the cluster about.
func AsksFor(files filetree.Tree, apis []string) []string {
	asked := map[string]bool{}
	for name, file := range files {
		if !strings.Contains(name, "templates/") {
			continue
		}
		for _, after := range strings.Split(string(file.Data), `APIVersions.Has "`)[1:] {
			api, _, _ := strings.Cut(after, `"`)
			asked[api] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(apis), func(api string) bool { return !asked[api] })
}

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
