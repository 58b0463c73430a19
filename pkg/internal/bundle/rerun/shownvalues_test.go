package rerun

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

func TestValuesShowTheFlagThatWroteThem(t *testing.T) {
	for written, want := range map[string][]string{
		`fast`:                       {"fast"},
		`{pool: system, spot: "no"}`: {"pool=system", "spot=no"},
		`[{operator: Exists}]`:       {"*"},
		`[{key: a, operator: Equal, value: b, effect: NoSchedule}, {key: c, operator: Exists, effect: NoExecute}]`: {"a=b:NoSchedule", "c:NoExecute"},
		`{matchExpressions: [{key: pool, operator: In, values: [gpu]}]}`:                                           {"pool=gpu"},
		`{matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [apps, team]}]}`:             {"apps", "team"},
		`[{name: own, metricRelabelings: [{action: keep, regex: "^(?:(?:app_.*)|(?:gpu_util))$"}]}]`:               {"app_.*", "gpu_util"},
		`[{name: own, metricRelabelings: [{action: keep, regex: "^(?:)$"}]}]`:                                      nil,
	} {
		parsed, err := values.Parse("values.yaml", []byte("v: "+written), false)
		require.NoError(t, err)
		assert.Equal(t, want, asTyped(parsed.Field("v")), written)
	}
}

func TestOnlyAChangedInputIsAnEdit(t *testing.T) {
	before := map[string]string{"recipe": "1", "local:a.yaml": "2", "values:web:1": "3"}
	assert.False(t, isEdited(before, map[string]string{"recipe": "1"}), "a flag that named a file may be forgotten")
	assert.False(t, isEdited(before, map[string]string{"recipe": "1", "local:b.yaml": "4"}), "so may one that left a component out")
	assert.True(t, isEdited(before, map[string]string{"recipe": "1", "local:a.yaml": "9"}))
	assert.True(t, isEdited(before, map[string]string{"recipe": "1", "values:web:2": "5"}))
	assert.True(t, isEdited(nil, map[string]string{"recipe": "1"}), "AICR's bundles list no inputs")
}
