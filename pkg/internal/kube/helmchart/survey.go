package helmchart

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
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

// IsHelm4 reports whether a Helm program is of version 4.
func IsHelm4(ctx context.Context, helm string) bool {
	version, _ := worker.Output(ctx, yamldoc.MaxRendered, helm, "version", "--template={{.Version}}") // a broken program fails the render
	return strings.HasPrefix(strings.TrimPrefix(version, "v"), "4.")
}

// refersElsewhere reports whether a schema of the chart has a reference to another document.
func refersElsewhere(files filetree.Tree) bool {
	for name, data := range AllFiles(files) {
		var schema any
		if path.Base(name) == "values.schema.json" && (json.Unmarshal(data, &schema) != nil || hasOutsideReference(schema)) {
			return true
		}
	}
	return false
}

func hasOutsideReference(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasOutsideReference)
	case map[string]any:
		for key, field := range value {
			target, isText := field.(string)
			isReference := isText && slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"}, key)
			if (isReference && !isAtHand.MatchString(key+" "+target)) || hasOutsideReference(field) {
				return true
			}
		}
	}
	return false
}

// isAtHand matches a reference within its document, and the drafts that Helm carries.
var isAtHand = regexp.MustCompile(`^\S+ #|^\$schema https?://json-schema\.org/(draft-0[467]/|draft/20(19-09|20-12)/)?schema#?$`)
