package quirks

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

func TestARowIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	for _, written := range []string{"spec.a spec.image", `"spec.a, spec.image"`, "[spec.a, spec.image]"} {
		rows, err := readDisruptions("own.yaml", []byte("disruptions: [{of: [Store.example.com], effect: restarts, when: {spec.image: ['*:2']}, fields: "+written+"}]"))
		require.NoError(t, err)
		image := func(name string) fields.Object { return fields.Object{"spec": map[string]any{"image": name}} }
		assert.Len(t, rows.Of("Store.example.com").OfChange(image("a/b:1"), image("a/b:2")), 1, written)
	}
}

func TestARowThatCannotMatchIsRefused(t *testing.T) {
	t.Parallel()
	for row, want := range map[string]string{
		"of: Store, fields: spec.a, effect: a":                          "Store is no kind with its group",
		"of: Store.a, fields: .spec.a, effect: a":                       ".spec.a is no path",
		"of: Store.a, fields: spec.a, effect: 'of {node}'":              "{node} stands for nothing",
		"of: Store.a, fields: spec.a, effect: a, when: {spec.b: ['[']}": "[ is no pattern",
		"of: Store.a, effect: a":                                        "what sets it off",
	} {
		_, err := readDisruptions("own.yaml", []byte("disruptions: [{"+row+"}]"))
		assert.ErrorContains(t, err, want, row)
	}
}
