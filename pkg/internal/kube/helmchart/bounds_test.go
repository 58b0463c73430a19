package helmchart

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusedNumberIsNotRepeated(t *testing.T) {
	for rule, want := range map[string]string{
		`"minimum": 5000`:          "must be at least 5000",
		`"maximum": 0.25`:          "must be at most 0.25",
		`"exclusiveMinimum": 5000`: "must be more than 5000",
		`"exclusiveMaximum": 3`:    "must be less than 3",
		`"multipleOf": 2`:          "must be a multiple of 2",
	} {
		schema := schemas{text: []byte(`{"properties": {"code": {` + rule + `}}}`)}
		assert.EqualError(t, schema.validate(map[string]any{"code": 4711}), "the chart's schema refuses code: "+want)
	}
}
