package relocate

import (
	"context"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// fillBlanks is for images whose registry or name stands in a template, as the default for a value
// that is empty, or that share a value with others. It tries each empty value with a fitting
// name, the most particular first, and keeps those that leave fewer strays.
func (c chart) fillBlanks(ctx context.Context, settings []Setting, strays []sighting) ([]Setting, []sighting) {
	const maxTrials = 32
	var blanks []values.Path
	eachScalar(values.Merge(c.defaults, c.own), nil, "", "", func(path values.Path, parent, key string, v *values.Value) {
		if v.Text() == "" && isImageKey(parent, key) && !containsAny(key, "tag", "version", "digest", "sha", "policy", "secret") {
			blanks = append(blanks, path)
		}
	})
	slices.SortStableFunc(blanks, func(a, b values.Path) int { return len(b) - len(a) })
	for _, path := range blanks[:min(len(blanks), maxTrials)] {
		for _, text := range c.fillings(ctx, settings, path, strays) {
			tried := append(slices.Clip(settings), Setting{Path: path, Text: text})
			if left, err := c.prove(ctx, tried); err == nil && len(left) < len(strays) {
				settings, strays = tried, left
				break
			}
		}
		if len(strays) == 0 {
			break
		}
	}
	return settings, strays
}

// fillings returns what the value at path would have to be for each of the strays that it starts.
func (c chart) fillings(ctx context.Context, settings []Setting, path values.Path, strays []sighting) (texts []string) {
	const mark = markStart + ".invalid"
	objects, _ := c.render(ctx, append(slices.Clip(settings), Setting{Path: path, Text: mark}), true) // a value that breaks the chart is no way
	for _, seen := range c.sight(objects) {
		rest, startsIt := strings.CutPrefix(seen.Image, mark)
		if !startsIt || !slices.ContainsFunc(strays, func(s sighting) bool { return s.place() == seen.place() }) {
			continue
		}
		for _, source := range c.before {
			target, _ := c.Mirrors.Apply(source.Image)
			if text, fits := strings.CutSuffix(target, rest); fits && source.place() == seen.place() && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
