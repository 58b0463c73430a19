package argoflags

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
)

func TestEverySettingButThePlaceIsRefused(t *testing.T) {
	t.Parallel()
	values := map[reflect.Kind]any{reflect.String: "a", reflect.Bool: true, reflect.Pointer: new(0)}
	for field := range reflect.TypeFor[argocd.Settings]().Fields() {
		var given argocd.Settings
		reflect.ValueOf(&given).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(values[field.Type.Kind()]))
		isPlace := slices.Contains([]string{"Repo", "Revision", "RepoPath"}, field.Name)
		assert.Equal(t, isPlace, Refuse(given, "Flux") == nil, field.Name)
	}
}
