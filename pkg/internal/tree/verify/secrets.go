package verify

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/credential"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func clearSecret(r *reporter, o object) {
	if field, key := committedKey(o); key != "" {
		name := nameOf(o.unit, o.Object)
		r.addAt(o.unit, r.secretPlace(o, field, key), Finding{
			Object: name, Message: fmt.Sprintf("the data of %s (%s) is committed in the clear", name, key),
			Remedy: "use a SealedSecret or an ExternalSecret, or have the chart read an existing Secret", cause: "in the clear",
		})
	}
}

// secretPlace is that of the first of the user's values that holds the data, or else that of its key.
func (r *reporter) secretPlace(o object, field, key string) place {
	text := yamldoc.Scalar(o.whole().Place.Node, field, key)
	decoded, _ := base64.StdEncoding.DecodeString(text) // stringData need not be base64
	for _, chart := range o.unit.Charts {
		var holders [][]string
		eachValue(nil, chart.Values, func(keys []string, value any) {
			if value == text || (len(decoded) > 0 && value == string(decoded)) {
				holders = append(holders, keys)
			}
		})
		if len(holders) > 0 {
			return r.valuePlace(o.unit, chart, slices.MinFunc(holders, slices.Compare))
		}
	}
	return r.writtenPlace(o, field+"["+key+"]")
}

// committedKey returns a key of a Secret, with its field, whose value stands in the checkout:
// in a manifest, in a chart's template or among the user's values.
// It passes over an invalid key, which is an error already and may hold its own value.
func committedKey(o object) (string, string) {
	if !o.IsCore("Secret") {
		return "", ""
	}
	for _, field := range []string{"stringData", "data"} {
		for key, value := range yamldoc.Entries(yamldoc.Lookup(o.whole().Place.Node, field)) {
			if strings.TrimSpace(value.Value) == "" || yamldoc.IsNull(value) || len(validation.IsConfigMapKey(key.Value)) > 0 {
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // stringData need not be base64
			if text := map[string]string{"data": string(decoded), "stringData": value.Value}[field]; !credential.MayBeSecret(key.Value, cmp.Or(text, value.Value)) {
				continue
			}
			if (o.InCheckout && len(o.unit.Charts) == 0) || slices.ContainsFunc(o.unit.Charts, func(chart model.Chart) bool {
				return chartHolds(chart, o.File, key.Value, value.Value) || (len(decoded) > 0 && chartHolds(chart, o.File, key.Value, string(decoded)))
			}) {
				return field, key.Value
			}
		}
	}
	return "", ""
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
