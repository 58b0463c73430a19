package helmchart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Violation is a value that a chart's schema refuses. It never holds the value.
type Violation struct {
	Keys    []string
	Message string
}

func (v Violation) String() string {
	return cmp.Or(strings.Join(v.Keys, "."), "the values") + ": " + v.Message
}

// SchemaError is the error of values that break a schema.
type SchemaError []Violation

func (v SchemaError) Error() string {
	lines := make([]string, len(v))
	for i, violation := range v {
		lines[i] = violation.String()
	}
	return "the chart's schema refuses " + strings.Join(lines, "; ")
}

// schemas are those of a chart, which may have none, and of its subcharts.
type schemas struct {
	chart     string
	text      []byte
	subcharts []schemas
}

// anyChart is a chart of either Helm.
type anyChart[Chart any] interface {
	Name() string
	Dependencies() []Chart
}

func schemasOf[Chart anyChart[Chart]](loaded Chart, textOf func(Chart) []byte) schemas {
	found := schemas{chart: loaded.Name(), text: textOf(loaded)}
	for _, subchart := range loaded.Dependencies() {
		found.subcharts = append(found.subcharts, schemasOf(subchart, textOf))
	}
	return found
}

// validate checks merged values against the schemas of a chart and its
// subcharts. Helm's own check would fetch remote references.
func (s schemas) validate(values map[string]any) error {
	violations, err := s.violations(values, nil)
	if err != nil || len(violations) == 0 {
		return err
	}
	slices.SortFunc(violations, func(a, b Violation) int { return strings.Compare(a.String(), b.String()) })
	return violations
}

func (s schemas) violations(values map[string]any, keys []string) (SchemaError, error) {
	var violations SchemaError
	if len(s.text) > 0 {
		schema, err := compile(s.text)
		if err != nil {
			return nil, fmt.Errorf("the values.schema.json of %s is not valid: %w", s.chart, err)
		}
		if refused, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			violations = appendCauses(nil, refused, keys)
		}
	}
	for _, subchart := range s.subcharts {
		if below, ok := values[subchart.chart].(map[string]any); ok {
			more, err := subchart.violations(below, slices.Concat(keys, []string{subchart.chart}))
			if err != nil {
				return nil, err
			}
			violations = append(violations, more...)
		}
	}
	return violations, nil
}

func compile(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	dropOutsideReferences(document, idOf(document))
	const location = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

func idOf(document any) string {
	fields, _ := document.(map[string]any)
	id, _ := fields["$id"].(string)
	return strings.TrimSuffix(id, "#")
}

// dropOutsideReferences makes a $ref to another document admit anything.
func dropOutsideReferences(node any, id string) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			dropOutsideReferences(item, id)
		}
	case map[string]any:
		if reference, ok := node["$ref"].(string); ok {
			if document, _, _ := strings.Cut(reference, "#"); document != "" && document != id {
				delete(node, "$ref")
			}
		}
		if dialect, ok := node["$schema"].(string); ok && !strings.Contains(dialect, "//json-schema.org/") {
			delete(node, "$schema")
		}
		for _, value := range node {
			dropOutsideReferences(value, id)
		}
	}
}

func appendCauses(violations SchemaError, refused *jsonschema.ValidationError, keys []string) SchemaError {
	keysHere := slices.Concat(keys, refused.InstanceLocation)
	var text string
	switch reason := refused.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, property := range reason.Properties {
			violations = append(violations, Violation{Keys: slices.Concat(keysHere, []string{property}), Message: "no such value"})
		}
		return violations
	case *kind.Pattern:
		text = "does not match " + reason.Want
	case *kind.Format:
		text = "is not a valid " + reason.Want
	case *kind.Minimum:
		text = "must be at least " + decimal(reason.Want)
	case *kind.Maximum:
		text = "must be at most " + decimal(reason.Want)
	case *kind.ExclusiveMinimum:
		text = "must be more than " + decimal(reason.Want)
	case *kind.ExclusiveMaximum:
		text = "must be less than " + decimal(reason.Want)
	case *kind.MultipleOf:
		text = "must be a multiple of " + decimal(reason.Want)
	default:
		text = reason.LocalizedString(message.NewPrinter(language.English))
	}
	if len(refused.Causes) == 0 {
		return append(violations, Violation{Keys: keysHere, Message: text})
	}
	for _, cause := range refused.Causes {
		violations = appendCauses(violations, cause, keys)
	}
	return violations
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}
