package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

// patches returns the reports of adding an object, and of changing the word VALUE in it.
func patches(t *testing.T, object string) (added, changed string) {
	t.Helper()
	with := func(value string) treetest.Files {
		return state(treetest.App{Name: "a"}, strings.ReplaceAll(object, "VALUE", value))
	}
	layout := diff.Layout{Full: true}
	return layout.Text(compare(t, state(treetest.App{Name: "a"}, ""), with("hunter2"))), layout.Text(compare(t, with("hunter2"), with("hunter3")))
}

func TestWhatIsMeantAsASecretIsHidden(t *testing.T) {
	t.Parallel()
	for _, object := range []string{
		treetest.Object("v1", "Secret", "a", "stringdata: {key: VALUE}"),
		treetest.Object("v1", "Secret", "a", "spec: {stringData: {key: VALUE}}"),
		treetest.Object("v1", "Secret", "a", "stringData: null, key: VALUE"),
		treetest.Object("v1", "Secret", "a", "stringData: [{key: VALUE}]"),
		treetest.Object("v1", "Secret", "a", "stringData: {'key=VALUE'}"),
		treetest.Object("v1", "Secret", "a", "type: {key: VALUE}"),
		treetest.Object("v1", "Secret", "a, stringData: {key: VALUE}", ""),
		treetest.Object("v1", "Secret", "a, labels: {data: {key: VALUE}}", ""),
		treetest.Object("v1", "secret", "a", "data: {key: VALUE}"),
		treetest.Object("v1", "Secrets", "a", "data: {key: VALUE}"),
		treetest.Object("v1", "Secert", "a", "data: {key: VALUE}"),
		treetest.Object("core/v1", "Secret", "a", "spec: {key: VALUE}"),
		treetest.Object("example.com/v1", "Secret", "a", "data: {key: VALUE}"),
		treetest.Object("v1", "ConfigMap", "a", "stringData: {key: VALUE}"),
		treetest.Object("example.com/v1", "Template", "a", "objects: [{apiVersion: v1, kind: Secret, stringData: {key: VALUE}}]"),
	} {
		added, changed := patches(t, object)
		assert.Contains(t, changed, "(hidden, changed)", object)
		assert.NotContains(t, added+changed, "hunter", object)
	}
}

func TestWhatIsHarmlessIsShown(t *testing.T) {
	t.Parallel()
	for _, object := range []string{
		treetest.Object("v1", "Secret", "a", "type: VALUE"),
		treetest.Object("v1", "Secret", "a", "stringData: {VALUE: x}"),
		treetest.Object("v1", "Secret", "a, labels: {example.com/a: VALUE}", ""),
		treetest.Object("v1", "Secret", "a, annotations: {a: VALUE}", ""),
		treetest.Object("v1", "ConfigMap", "a", "data: {key: VALUE}"),
		treetest.Object("v1", "Service", "a", "spec: {externalName: VALUE}"),
		treetest.Object("example.com/v1", "Secret", "a", "spec: {region: VALUE}"),
		treetest.Object("example.com/v1", "Gateway", "a", "spec: {certificateRefs: [{kind: Secret, name: VALUE}]}"),
	} {
		_, changed := patches(t, object)
		assert.Contains(t, changed, "hunter3", object)
	}
}
