package render_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// change gives each leaf below value another value in turn, and calls changed with its name.
func change(t *testing.T, name string, value reflect.Value, changed func(name string)) {
	t.Helper()
	original := reflect.New(value.Type()).Elem()
	original.Set(value)
	defer value.Set(original)
	switch value.Kind() {
	case reflect.String:
		value.SetString(value.String() + "x")
		changed(name)
	case reflect.Bool:
		value.SetBool(!value.Bool())
		changed(name)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		change(t, name, value.Index(0), changed)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				change(t, name+"."+field.Name, inner, changed)
			}
		}
	default:
		t.Fatalf("%s is no plain data", name)
	}
}

func TestEveryFieldOfARequestChangesItsKey(t *testing.T) {
	t.Parallel()
	var request render.Request
	keys := map[string]string{request.Key(): "none"}
	change(t, "Request", reflect.ValueOf(&request).Elem(), func(name string) {
		assert.Empty(t, keys[request.Key()], "%s gives the key of another", name)
		keys[request.Key()] = name
	})
	assert.Greater(t, len(keys), 20)
	assert.Equal(t, "none", keys[request.Key()])
}

func TestTheKeyOfAChartGoesByItsValues(t *testing.T) {
	t.Parallel()
	key := func(value any) string {
		values, err := render.NewValues(map[string]any{"a": []any{map[string]any{"b": value}}})
		require.NoError(t, err)
		return render.New(render.Options{}).Chart(t.Context(), nil, "digest", values, render.Release{}).Key()
	}
	integer := key(int64(1e6))
	assert.Equal(t, integer, key(int64(1e6)))
	assert.NotEqual(t, integer, key(1e6), "Helm prints the float as 1e+06")
	assert.NotEqual(t, key("a"), key("b"))
}
