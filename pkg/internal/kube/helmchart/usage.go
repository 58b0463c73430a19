package helmchart

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
)

// usage is what templates do with a value and with those below it.
type usage struct {
	below map[string]*usage
	// isWhole is set if the value is printed, ranged over or given to a function, so that any key below may count.
	isWhole bool

	// The rest is set at the top only. isDumped says that all values are written out or ranged over.
	isDumped    bool
	definitions map[string]*parse.Tree
	followed    map[call]bool
}

// call is a named template with a value as its dot. A nil dot is anything but a value, such as $.
type call struct {
	name string
	dot  *usage
}

func (u *usage) read(path []string) *usage {
	for _, key := range path {
		if u.below == nil {
			u.below = map[string]*usage{}
		}
		if u.below[key] == nil {
			u.below[key] = &usage{}
		}
		u = u.below[key]
	}
	return u
}

func (u *usage) find(path []string) *usage {
	for i := 0; u != nil && i < len(path); i++ {
		u = u.below[path[i]]
	}
	return u
}

func (u *usage) reaches(path []string) bool { return u.find(path) != nil }

// covers reports whether path lies in a value that is used whole.
func (u *usage) covers(path []string) bool {
	for _, key := range path {
		if u = u.below[key]; u == nil || u.isWhole {
			return u != nil
		}
	}
	return false
}

func (u *usage) namesAt(path []string) []string {
	if found := u.find(path); found != nil {
		return slices.Collect(maps.Keys(found.below))
	}
	return nil
}

// parse returns the templates in a text by name. The text's own has the empty name.
func (u *usage) parse(text string) map[string]*parse.Tree {
	if u.definitions == nil {
		u.definitions, u.followed = map[string]*parse.Tree{}, map[call]bool{}
	}
	tree, defined := parse.New(""), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", defined); err != nil {
		return nil // it cannot be rendered either
	}
	maps.Copy(u.definitions, defined)
	return defined
}

// addDefinitions takes the named templates of a chart and of all below it, since any of them can call any other.
func (u *usage) addDefinitions(loaded *chart.Chart) {
	for _, subchart := range loaded.Dependencies() {
		u.addDefinitions(subchart)
	}
	for _, file := range loaded.Templates {
		if text := string(file.Data); strings.Contains(text, "define ") {
			u.parse(text)
		}
	}
}

func (u *usage) addText(text string) {
	for _, tree := range u.parse(text) {
		(&tracer{top: u, variables: map[string][]*usage{}}).walk(tree.Root, nil)
	}
}

func (u *usage) addStrings(value any) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			u.addText(value)
		}
	case []any:
		for _, item := range value {
			u.addStrings(item)
		}
	case map[string]any:
		for _, item := range value {
			u.addStrings(item)
		}
	}
}
