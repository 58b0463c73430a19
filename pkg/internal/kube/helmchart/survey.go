package helmchart

import (
	"bytes"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// AllFiles yields the files of a chart, with those of its packed dependencies in place of their archives.
func AllFiles(files filetree.Tree) iter.Seq2[string, []byte] {
	const maxDepth = 5
	return func(yield func(string, []byte) bool) { yieldFiles(files, maxDepth, yield) }
}

func yieldFiles(files filetree.Tree, depth int, yield func(string, []byte) bool) bool {
	for name, file := range files {
		if path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts" && depth > 0 {
			packed, _ := Unpack(file.Data) // a damaged one fails the render
			if !yieldFiles(packed, depth-1, yield) {
				return false
			}
		} else if !yield(name, file.Data) {
			return false
		}
	}
	return true
}

var inCRDsFolder = regexp.MustCompile(`^(charts/[^/]+/)*crds/`)

// IsInCRDsFolder reports whether a path within a chart is in its crds folder, or in that of a subchart.
func IsInCRDsFolder(name string) bool { return inCRDsFolder.MatchString(name) }

// GivesObjects reports whether such a path is that of a template or a CRD.
func GivesObjects(name string) bool {
	return strings.Contains("/"+name, "/templates/") || IsInCRDsFolder(name)
}

var readsFiles = regexp.MustCompile(`\.Files\b(?:\.\w+ +"([\w./-]*))?`)

// ReadByTemplates returns how the names start that a chart's own templates and defaults read through .Files. That is "" for a name that is computed.
func ReadByTemplates(files filetree.Tree) (starts []string) {
	for name, file := range files {
		if strings.HasPrefix(name, "templates/") || name == "values.yaml" {
			for _, match := range readsFiles.FindAllSubmatch(file.Data, -1) {
				starts = append(starts, string(match[1]))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(starts)))
}

var asksForAPI = regexp.MustCompile(`APIVersions\.Has\s+"([^"]+)"`)

// AnyAPI stands for an API whose name only a render would show.
const AnyAPI = "*"

// AskedAPIs returns the APIs that a template asks the cluster about.
func AskedAPIs(template []byte) []string {
	var apis []string
	for _, match := range asksForAPI.FindAllSubmatch(template, -1) {
		apis = append(apis, string(match[1]))
	}
	if bytes.Count(template, []byte(".APIVersions")) > len(apis) {
		apis = append(apis, AnyAPI)
	}
	return apis
}
