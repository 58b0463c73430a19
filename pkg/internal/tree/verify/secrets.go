package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func (v *verifier) checkSecret(app *walk.App, object walk.Object) {
	key := committedKey(app, object)
	if key == "" {
		return
	}
	if !object.InCheckout {
		object.File = valuesFileOf(app)
	}
	v.reportObject(Warning, "clear-secret", app, object, fmt.Sprintf("the data of %s (%s) is committed in the clear", v.name(app, object), key),
		"use a SealedSecret or an ExternalSecret, or have the chart read an existing Secret")
}

// committedKey returns a key of a Secret whose value stands in the checkout:
// in a manifest, in a chart's template or among the user's values.
func committedKey(app *walk.App, object walk.Object) string {
	if !object.IsSecret() {
		return ""
	}
	for _, field := range []string{"stringData", "data"} {
		for key, value := range yamldoc.Entries(yamldoc.Lookup(object.Place.Node, field)) {
			if strings.TrimSpace(value.Value) == "" || yamldoc.IsNull(value) {
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // stringData need not be base64
			if (object.InCheckout && len(app.Charts) == 0) || slices.ContainsFunc(app.Charts, func(chart walk.Chart) bool {
				return chartHolds(chart, object.File, key.Value, value.Value) || (len(decoded) > 0 && chartHolds(chart, object.File, key.Value, string(decoded)))
			}) {
				return key.Value
			}
		}
	}
	return ""
}

func chartHolds(chart walk.Chart, file, key, text string) bool {
	values, valuesErr := json.Marshal(chart.Values)
	quoted, textErr := json.Marshal(text)
	if valuesErr == nil && textErr == nil && bytes.Contains(values, append([]byte(":"), quoted...)) {
		return true
	}
	template, isLocal := strings.CutPrefix(file, chart.Dir+"/")
	if !isLocal || chart.Dir == "" {
		return false
	}
	// The value stands beside its key on a line without an action, or whole on lines of its own.
	source := string(chart.Files[template].Data)
	first, _, _ := strings.Cut(text, "\n")
	for line := range strings.Lines(source) {
		if _, after, hasKey := strings.Cut(line, key); hasKey && !strings.Contains(line, "{{") && strings.Contains(after, first) {
			return true
		}
	}
	return strings.Contains(unindented(source), unindented(text))
}

// unindented returns the lines of text without space around them, each between two line breaks.
func unindented(text string) string {
	lines := []string{""}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n") + "\n"
}
