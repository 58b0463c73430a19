package appset

import (
	"errors"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// functions are Sprig's, without those that reach outside, and Argo CD's own.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"], all["slugify"] = normalize, slugify
	all["fromYaml"], all["fromYamlArray"] = fromYAML[object], fromYAML[[]any]
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	return all
}

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize makes a DNS name of any text.
func normalize(text string) string {
	const longest = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a length and whether to cut between words, both optional, and then the text.
func slugify(args ...any) (string, error) {
	// The library has no other settings than these, and a worker runs one template at a time.
	slug.MaxLength, slug.EnableSmartTruncate = 50, true
	text := ""
	for i, arg := range args {
		fits := true
		switch i {
		case len(args) - 1:
			text, fits = arg.(string)
		case 0:
			slug.MaxLength, fits = arg.(int)
		case 1:
			slug.EnableSmartTruncate, fits = arg.(bool)
		}
		if !fits {
			return "", errors.New("it takes a whole number, then true or false, and last a text")
		}
	}
	return slug.Make(normalize(text)), nil
}
