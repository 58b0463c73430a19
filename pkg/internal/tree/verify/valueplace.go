package verify

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// valuePlace is where a value of one of a unit's charts is set, or else the unit's.
func (v *verifier) valuePlace(unit *model.Unit, chart model.Chart, keys []string) place {
	if folder, isGenerated := v.folderOf(unit); isGenerated {
		at := place{file: unit.File, input: v.options.Freshness.Origins.First(folder.Component, folder.Values.Where(keys), v.recordedFlag(folder, keys))}
		if len(chart.ValueFiles) > 0 {
			at.file = chart.ValueFiles[0]
		}
		return at
	} else if at, found := v.inlinePlace(unit, keys); found {
		return at
	}
	for _, name := range slices.Backward(chart.ValueFiles) {
		if node, line := manifest.Follow(v.valuesFile(name).root, keys); node != nil {
			return place{file: name, line: line}
		}
	}
	return v.unitPlace(unit, "")
}

// inlinePlace looks among an Application's parameters and inline values, which win over its files.
func (v *verifier) inlinePlace(unit *model.Unit, keys []string) (place, bool) {
	for i, source := range unit.Spec.Sources {
		if source.Helm == nil || unit.Definition == nil {
			continue
		}
		for n, parameter := range slices.Backward(source.Helm.Parameters) {
			if overlap(parameter.Name, values.Keys(keys...).String()) {
				return v.unitPlace(unit, sourceField(unit, i, fmt.Sprintf("helm.parameters[%d]", n))), true
			}
		}
		if source.Helm.ValuesObject != nil {
			if fields.Object(source.Helm.ValuesObject).At(keys) != nil {
				return v.unitPlace(unit, sourceField(unit, i, "helm.valuesObject["+strings.Join(keys, "][")+"]")), true
			}
		} else if node, line := manifest.Follow(v.inlineValues(source.Helm.Values).root, keys); node != nil {
			field := sourceField(unit, i, "helm.values")
			at := v.unitPlace(unit, field)
			// Only a literal block that no template has changed has the lines of its text.
			if text, _ := manifest.Follow(unit.Definition.Whole().Place.Node, manifest.Steps(field)); text != nil && text.Style == yaml.LiteralStyle && v.hasLines(*unit.Definition) {
				at.line += line
			}
			return at, true
		}
	}
	return place{}, false
}

// eachValue visits all below a value, in no order.
func eachValue(keys []string, value any, visit func(keys []string, value any)) {
	below := func(key string, child any) {
		path := append(slices.Clip(keys), key)
		visit(path, child)
		eachValue(path, child, visit)
	}
	entries, _ := value.(map[string]any)
	for key, entry := range entries {
		below(key, entry)
	}
	items, _ := value.([]any)
	for i, item := range items {
		below(strconv.Itoa(i), item)
	}
}

// valueBehind returns the keys of the user's value that a field of a chart's object is rendered from, or nil if that is not certain.
// The value must equal the field, be the only one with as good a claim, and have one more sign: the
// template prints it on that line, both lie under the same two keys, or nothing in the chart could have given the text.
func valueBehind(o object, field string) (from model.Chart, found []string) {
	if field == "" || len(o.unit.Charts) == 0 {
		return from, nil
	}
	steps := manifest.Steps(field)
	node, _ := manifest.Follow(o.parsed().Place.Node, steps)
	if node == nil {
		return from, nil
	}
	best, isScalar := -1, node.Kind == yaml.ScalarNode
	for _, chart := range o.unit.Charts {
		template := chart.Files[templateOf(chart, o.File)].Data
		isNew := func(text string) bool { return template != nil && !mentions(chart, text) }
		eachValue(nil, chart.Values, func(keys []string, value any) {
			shared := sharedEnd(keys, steps)
			if (isScalar && fmt.Sprint(value) != node.Value) || (!isScalar && shared == 0) || shared < best {
				return
			}
			if shared < 2 && (shared == 0 || !isNew(steps[len(steps)-1])) && (!isScalar || !isNew(node.Value)) && !prints(template, o, field, keys) {
				return
			}
			if from, found = chart, keys; shared == best {
				found = nil
			}
			best = shared
		})
	}
	return from, found
}

// templateOf returns the name among a chart's files of an object's template.
func templateOf(chart model.Chart, file string) string {
	if chart.Dir == "" {
		_, file, _ = strings.Cut(file, "/")
	}
	return strings.TrimPrefix(file, chart.Dir+"/")
}

// sharedEnd counts the keys in which two paths end alike, indexes aside.
func sharedEnd(a, b []string) (count int) {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i] == b[j]; i, j = i-1, j-1 {
		if _, err := strconv.Atoi(a[i]); err != nil {
			count++
		}
	}
	return count
}

func mentions(chart model.Chart, text string) bool {
	for name, file := range chart.Files {
		if (strings.Contains(name, "templates/") || path.Base(name) == "values.yaml") && bytes.Contains(file.Data, []byte(text)) {
			return true
		}
	}
	return false
}

// prints reports whether the line of a field in a template names the value at keys.
func prints(template []byte, o object, field string, keys []string) bool {
	sketch, found := manifest.Likeliest(manifest.Sketches("", template), o.parsed(), field)
	node, line := manifest.Follow(sketch.Place.Node, manifest.Steps(field))
	lines := strings.Split(string(template), "\n")
	return found && node != nil && line <= len(lines) && regexp.MustCompile(`\.Values\.`+regexp.QuoteMeta(strings.Join(keys, "."))+`[^\w.]`).MatchString(lines[line-1])
}
