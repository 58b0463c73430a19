package helmchart

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// UnknownValues returns the top-level keys of values that the chart gives no
// sign of knowing: not in its defaults, its schema, its dependencies or its templates.
func UnknownValues(files filetree.Tree, values map[string]any) ([]string, error) {
	defaults, err := chartutil.ReadValues(files["values.yaml"].Data)
	if err != nil {
		return nil, err
	}
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, known := defaults[key]; !known && key != "global" && key != "tags" && !mentions(files, key) {
			unknown = append(unknown, key)
		}
	}
	return unknown, nil
}

func mentions(files filetree.Tree, key string) bool {
	for name, file := range files {
		var signs []string
		switch {
		case strings.HasPrefix(name, "charts/"+key+"/"), strings.HasPrefix(name, "charts/"+key+"-"):
			return true
		case name == MetadataFile, name == "requirements.yaml":
			signs = []string{"name: " + key + "\n", "alias: " + key + "\n", "condition: " + key + ".", "," + key + "."}
		case name == "values.schema.json":
			signs = []string{`"` + key + `"`}
		case strings.HasPrefix(name, "templates/"):
			signs = []string{"Values." + key, `Values "` + key + `"`}
		}
		if slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(file.Data, []byte(sign)) }) {
			return true
		}
	}
	return false
}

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
