package appset

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/valyala/fasttemplate"
)

// templater fills parameters into text, in one of the two syntaxes.
type templater struct {
	// base is nil without goTemplate.
	base   *template.Template
	parsed map[string]*template.Template
}

func newTemplater(isGo bool, options []string) (templater, error) {
	if !isGo {
		return templater{}, nil
	}
	for _, option := range options {
		if !regexp.MustCompile(`^missingkey=(invalid|default|zero|error)$`).MatchString(option) {
			return templater{}, fmt.Errorf("goTemplateOptions has %q, which is no option of Go's templates", option)
		}
	}
	return templater{base: template.New("").Funcs(functions()).Option(options...), parsed: map[string]*template.Template{}}, nil
}

func (t templater) fill(text string, parameters object) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if t.base == nil {
		return fillTags(text, parameters)
	}
	if err := t.parse(text); err != nil {
		return "", err
	}
	var out strings.Builder
	err := t.parsed[text].Execute(&out, parameters)
	return out.String(), err
}

func (t templater) parse(text string) (err error) {
	if t.parsed[text] == nil {
		t.parsed[text], err = template.Must(t.base.Clone()).Parse(text)
	}
	return err
}

// checkSyntax finds what fails whatever the parameters are.
func (t templater) checkSyntax(texts object) error {
	_, err := fillMap(texts, "", func(_, text string) (string, error) {
		if t.base == nil {
			return fillTags(text, nil)
		}
		return text, t.parse(text)
	})
	return err
}

var tagOnOneLine = regexp.MustCompile(`\{\{.*\}\}`)

// fillTags is for the older syntax, which leaves what it has no parameter for.
func fillTags(text string, parameters object) (string, error) {
	if !tagOnOneLine.MatchString(text) {
		return text, nil
	}
	tags, err := fasttemplate.NewTemplate(text, "{{", "}}")
	if err != nil {
		return "", errors.New("a text has a {{ that no }} closes") // the library's message would repeat the text, which may hold a secret
	}
	return tags.ExecuteFuncStringWithErr(func(w io.Writer, tag string) (int, error) {
		if value, ok := parameters[strings.TrimSpace(tag)].(string); ok {
			return io.WriteString(w, value)
		}
		return io.WriteString(w, "{{"+tag+"}}")
	})
}

// filler fills a text, given the last two keys that lead to its map.
type filler func(within, text string) (string, error)

// fillObject returns a copy with each key and each string filled, one by one, and without nulls.
func (t templater) fillObject(from, parameters object) (object, error) {
	return fillMap(from, "", func(_, text string) (string, error) {
		if len(parameters) == 0 {
			return text, nil
		}
		return t.fill(text, parameters)
	})
}

// fillGenerator leaves those of its values that need the generator's own parameters for later.
func (t templater) fillGenerator(entry, parameters object) (object, error) {
	strict := t
	if t.base != nil {
		strict = templater{base: template.Must(t.base.Clone()).Option("missingkey=error"), parsed: map[string]*template.Template{}}
	}
	return fillMap(entry, "", func(within, text string) (string, error) {
		if within != "clusters.values" && within != "git.values" {
			return t.fill(text, parameters)
		}
		if filled, err := strict.fill(text, parameters); err == nil {
			return filled, nil
		}
		return text, nil
	})
}

func fillMap(from object, path string, fill filler) (object, error) {
	filled := object{}
	for _, key := range slices.Sorted(maps.Keys(from)) {
		name, err := fill(path, key)
		if err == nil && from[key] != nil {
			filled[name], err = fillValue(from[key], path, key, fill)
		}
		if err != nil {
			return nil, err
		}
	}
	return filled, nil
}

func fillValue(value any, path, key string, fill filler) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return fill(path, value)
	case object:
		return fillMap(value, path[strings.LastIndex(path, ".")+1:]+"."+key, fill)
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = fillValue(value[i], path, key, fill)
		}
		return items, err
	}
	return value, nil
}

// add puts parameters into a set: as they are with goTemplate, and otherwise flat.
func (t templater) add(set, more object) {
	if t.base != nil {
		maps.Copy(set, more)
		return
	}
	for key, text := range flatten(more) {
		set[key] = text
	}
}

// addValues adds a generator's values to each set. They see its parameters, but not one another.
func (t templater) addValues(values map[string]string, sets []object) (err error) {
	for i := 0; i < len(sets) && len(values) > 0; i++ {
		filled := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if filled[key], err = t.fill(values[key], sets[i]); err != nil {
				return err
			}
		}
		t.add(sets[i], object{"values": filled})
	}
	return nil
}
