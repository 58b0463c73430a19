package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func clearSecret(r *reporter, o object) {
	key := committedKey(o)
	if key == "" {
		return
	} else if !o.InCheckout {
		o.File = valuesFileOf(o.unit)
	}
	r.reportObject(o.unit, o.Object, fmt.Sprintf("the data of %s (%s) is committed in the clear", nameOf(o.unit, o.Object), key),
		"use a SealedSecret or an ExternalSecret, or have the chart read an existing Secret")
}

// committedKey returns a key of a Secret whose value stands in the checkout:
// in a manifest, in a chart's template or among the user's values.
func committedKey(o object) string {
	if !o.IsCore("Secret") {
		return ""
	}
	for _, field := range []string{"stringData", "data"} {
		for key, value := range yamldoc.Entries(yamldoc.Lookup(o.whole.Place.Node, field)) {
			if strings.TrimSpace(value.Value) == "" || yamldoc.IsNull(value) {
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // stringData need not be base64
			if (o.InCheckout && len(o.unit.Charts) == 0) || slices.ContainsFunc(o.unit.Charts, func(chart model.Chart) bool {
				return chartHolds(chart, o.File, key.Value, value.Value) || (len(decoded) > 0 && chartHolds(chart, o.File, key.Value, string(decoded)))
			}) {
				return key.Value
			}
		}
	}
	return ""
}

func chartHolds(chart model.Chart, file, key, text string) bool {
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
