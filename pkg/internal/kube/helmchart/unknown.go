package helmchart

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// UnknownValue is a value that has no effect on a chart.
type UnknownValue struct {
	Path []string
	// Nearest is the name in its place that was probably meant, if there is one.
	Nearest string
	// Elsewhere has the paths at another depth at which the chart's defaults have this very name.
	Elsewhere []string
}

// IsMisspelt reports whether the name is so near to a known one that it can only be a slip: within two edits, whatever the case.
// Short names are near to each other anyway, as gpu is to cpu, so they must be nearer.
func (u UnknownValue) IsMisspelt() bool {
	name, nearest := strings.ToLower(u.Path[len(u.Path)-1]), strings.ToLower(u.Nearest)
	edits := levenshtein.ComputeDistance(name, nearest)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(name))), slices.Sorted(slices.Values([]byte(nearest)))) {
		return len(nearest) > 2 // two letters have changed places
	}
	switch length := len(nearest); {
	case length >= 5:
		return edits <= 2
	case length == 4 || (length == 3 && len(name) != 3):
		return edits <= 1
	}
	return edits == 0
}

// Inputs are the values that can have an effect on a chart.
type Inputs struct {
	chart *chart.Chart
	// subcharts are under the keys that hold their values.
	subcharts map[string]*Inputs
	// usage parses the templates, which is needed only for a value that has no default.
	usage func() *usage
	// paths has those of all defaults, by their last key.
	paths func() map[string][][]string
}

// InputsOf reads a chart and its dependencies.
func InputsOf(files filetree.Tree) (*Inputs, error) {
	loaded, err := load(files)
	if err != nil {
		return nil, err
	}
	return inputsOf(loaded), nil
}

func inputsOf(loaded *chart.Chart) *Inputs {
	in := &Inputs{chart: loaded, subcharts: map[string]*Inputs{}, usage: sync.OnceValue(func() *usage { return usageIn(loaded) })}
	in.paths = sync.OnceValue(in.defaultPaths)
	for _, subchart := range loaded.Dependencies() {
		in.subcharts[subchart.Name()] = inputsOf(subchart)
	}
	for _, dependency := range loaded.Metadata.Dependencies {
		if subchart := in.subcharts[dependency.Name]; subchart != nil && dependency.Alias != "" {
			in.subcharts[dependency.Alias] = subchart
		}
	}
	// A subchart that is only used under aliases gets nothing under its own name.
	for _, dependency := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Metadata.Dependencies, func(d *chart.Dependency) bool { return cmp.Or(d.Alias, d.Name) == dependency.Name }) {
			delete(in.subcharts, dependency.Name)
		}
	}
	return in
}

// Unknown returns those of values that have no default, that no template can
// read and that no schema names. Where the templates leave a doubt, it is silent.
func (in *Inputs) Unknown(values map[string]any) []UnknownValue {
	var unknown []UnknownValue
	own := &usage{}
	own.addStrings(values) // a chart may pass them to tpl
	var visit func(path []string, values map[string]any)
	visit = func(parent []string, values map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			path := append(slices.Clip(parent), key)
			if in.isShared(path) || in.atAnyLevel(path, own.covers) {
				continue
			}
			if slices.Contains(in.defaultsAt(parent), key) || in.atAnyLevel(path, own.reaches) || in.uses(path) {
				below, _ := values[key].(map[string]any)
				visit(path, below)
				continue
			}
			nearest, _ := problem.Nearest(key, slices.Concat(in.defaultsAt(parent), in.usage().namesAt(parent)))
			if (len(parent) == 0 || values[key] != nil) && (nearest != "" || !in.mayUse(path)) {
				unknown = append(unknown, UnknownValue{Path: path, Nearest: nearest, Elsewhere: in.elsewhere(path)})
			}
		}
	}
	visit(nil, values)
	return unknown
}

// UnknownDefaults is Unknown for what the chart's values.yaml hands to its dependencies. In a chart without templates, that is all of it.
func (in *Inputs) UnknownDefaults() []UnknownValue {
	handed := maps.Clone(in.chart.Values)
	slips := problem.NewSlips(slices.Sorted(maps.Keys(in.subcharts))...)
	maps.DeleteFunc(handed, func(key string, _ any) bool {
		_, isSlip := slips.Meant(key)
		return in.subcharts[key] == nil && !isSlip && len(in.chart.Templates) > 0
	})
	readsSubcharts := slices.ContainsFunc(in.chart.Templates, func(file *chart.File) bool { return bytes.Contains(file.Data, []byte(".Subcharts")) })
	if len(in.subcharts) == 0 || readsSubcharts {
		return nil
	}
	bare := &Inputs{chart: &chart.Chart{Schema: in.chart.Schema}, subcharts: in.subcharts, usage: in.usage}
	bare.paths = sync.OnceValue(bare.defaultPaths)
	return bare.Unknown(handed)
}

func (in *Inputs) defaultPaths() map[string][][]string {
	paths := map[string][][]string{}
	var visit func(parent []string)
	visit = func(parent []string) {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(in.defaultsAt(parent)))) {
			path := append(slices.Clip(parent), key)
			paths[key] = append(paths[key], path)
			visit(path)
		}
	}
	visit(nil)
	return paths
}

// elsewhere returns the nearest paths that end as path does, and only add levels to it or leave some out.
// A name such as enabled is everywhere, so it returns none if they are many.
func (in *Inputs) elsewhere(path []string) (found []string) {
	const most = 3
	byDistance := map[int][]string{}
	for _, other := range in.paths()[path[len(path)-1]] {
		if isSubsequence(path, other) || isSubsequence(other, path) {
			distance := max(len(path)-len(other), len(other)-len(path))
			byDistance[distance] = append(byDistance[distance], strings.Join(other, "."))
		}
	}
	if len(byDistance) > 0 {
		found = byDistance[slices.Min(slices.Collect(maps.Keys(byDistance)))]
	}
	if len(found) > most {
		return nil
	}
	return found
}

func isSubsequence(part, whole []string) bool {
	for _, key := range whole {
		if len(part) > 0 && part[0] == key {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// atAnyLevel reports whether something holds for a path as the chart sees it, or as a subchart on the way does.
func (in *Inputs) atAnyLevel(path []string, holds func(path []string) bool) bool {
	subchart := in.subcharts[path[0]]
	return holds(path) || (subchart != nil && len(path) > 1 && subchart.atAnyLevel(path[1:], holds))
}

// isShared is true for what Helm itself reads, or gives to every subchart.
func (in *Inputs) isShared(path []string) bool {
	subchart := in.subcharts[path[0]]
	return path[0] == "global" || path[0] == "tags" || (subchart != nil && len(path) > 1 && subchart.isShared(path[1:]))
}

func (in *Inputs) defaultsAt(path []string) []string {
	defaults := in.chart.Values
	for _, key := range path {
		defaults, _ = defaults[key].(map[string]any)
	}
	names := slices.Collect(maps.Keys(defaults))
	if len(path) == 0 {
		return slices.AppendSeq(names, maps.Keys(in.subcharts))
	}
	if subchart := in.subcharts[path[0]]; subchart != nil {
		names = append(names, subchart.defaultsAt(path[1:])...)
	}
	return names
}

func (in *Inputs) uses(path []string) bool {
	subchart := in.subcharts[path[0]]
	return in.usage().covers(path) || in.usage().reaches(path) || bytes.Contains(in.chart.Schema, []byte(`"`+path[len(path)-1]+`"`)) ||
		(subchart != nil && len(path) > 1 && subchart.uses(path[1:]))
}

// mayUse reports whether a chart does something with .Values as a whole that could reach a value. That excuses
// no likely misspelling. A function that is given all values is taken to read only below the keys that the chart knows.
func (in *Inputs) mayUse(path []string) bool {
	subchart := in.subcharts[path[0]]
	return in.usage().isDumped || (len(path) > 1 && (in.usage().isWhole || (subchart != nil && subchart.mayUse(path[1:]))))
}

func usageIn(loaded *chart.Chart) *usage {
	u := &usage{}
	u.addDefinitions(loaded.Root())
	for _, file := range loaded.Templates {
		u.addText(string(file.Data))
	}
	for _, file := range loaded.Files {
		if bytes.Contains(file.Data, []byte(".Values")) && !strings.HasSuffix(file.Name, ".md") {
			u.addText(string(file.Data))
		}
	}
	u.addStrings(loaded.Values)
	for _, dependency := range loaded.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			u.read(strings.Split(strings.TrimSpace(condition), "."))
		}
		for _, imported := range dependency.ImportValues {
			child := fmt.Sprint("exports.", imported)
			if pair, isPair := imported.(map[string]any); isPair {
				child = fmt.Sprint(pair["child"])
			}
			u.read(strings.Split(cmp.Or(dependency.Alias, dependency.Name)+"."+child, ".")).isWhole = true
		}
	}
	return u
}
