package helmchart

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// Vocabulary is the values that a chart speaks of.
type Vocabulary struct{ chart *chart.Chart }

// VocabularyOf reads a chart that has all its dependencies.
func VocabularyOf(files filetree.Tree) (Vocabulary, error) {
	loaded, err := load(files)
	return Vocabulary{loaded}, err
}

// Names reports whether the chart's defaults, schema, templates or dependencies spell out the value at keys.
func (v Vocabulary) Names(keys []string) bool {
	return v.inSome(keys, func(c *chart.Chart, keys []string) bool {
		_, depth := descend(c.Values, keys)
		return depth == len(keys) || inSchema(c.Schema, keys) || inTemplates(c, keys) || switchesDependency(c, keys)
	})
}

// LeavesOpen reports whether keys lead below a default that is empty, as podLabels: {} is, and so takes any key.
func (v Vocabulary) LeavesOpen(keys []string) bool {
	return v.inSome(keys, func(c *chart.Chart, keys []string) bool {
		last, depth := descend(c.Values, keys)
		entries, isMap := last.(map[string]any)
		return depth > 0 && (last == nil || (isMap && len(entries) == 0))
	})
}

// inSome asks the chart, and each dependency that gets the value, with the keys as that one sees them.
func (v Vocabulary) inSome(keys []string, test func(*chart.Chart, []string) bool) bool {
	return test(v.chart, keys) || slices.ContainsFunc(v.chart.Dependencies(), func(dependency *chart.Chart) bool {
		if keys[0] == "global" {
			return Vocabulary{dependency}.inSome(keys, test)
		}
		names := []string{dependency.Name()}
		for _, listed := range v.chart.Metadata.Dependencies {
			if listed.Name == dependency.Name() {
				names = append(names, cmp.Or(listed.Alias, listed.Name))
			}
		}
		if len(names) > 1 {
			names = names[1:]
		}
		return slices.Contains(names, keys[0]) && (len(keys) == 1 || Vocabulary{dependency}.inSome(keys[1:], test))
	})
}

// descend follows keys as far as values go.
func descend(values map[string]any, keys []string) (last any, depth int) {
	for last = values; depth < len(keys); depth++ {
		entries, _ := last.(map[string]any)
		next, found := entries[keys[depth]]
		if !found {
			break
		}
		last = next
	}
	return last, depth
}

func inSchema(text []byte, keys []string) bool {
	var schema map[string]any
	_ = json.Unmarshal(text, &schema) // most charts have none
	var path []string
	for _, key := range keys {
		path = append(path, "properties", key)
	}
	_, depth := descend(schema, path)
	return depth == len(path)
}

func inTemplates(c *chart.Chart, keys []string) bool {
	mention := regexp.MustCompile(`\.Values\.` + regexp.QuoteMeta(strings.Join(keys, ".")) + `\b`)
	return slices.ContainsFunc(c.Templates, func(template *chart.File) bool {
		// A chart's notes often name a value only to say that it is gone.
		return !strings.HasSuffix(template.Name, "NOTES.txt") && mention.Match(template.Data)
	})
}

func switchesDependency(c *chart.Chart, keys []string) bool {
	path := strings.Join(keys, ".") + "."
	return slices.ContainsFunc(c.Metadata.Dependencies, func(dependency *chart.Dependency) bool {
		switches := strings.Split(dependency.Condition, ",")
		for _, tag := range dependency.Tags {
			switches = append(switches, "tags."+tag)
		}
		return slices.ContainsFunc(switches, func(name string) bool { return strings.HasPrefix(strings.TrimSpace(name)+".", path) })
	})
}
