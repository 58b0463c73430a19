package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// argoSchema returns the schema of one of Argo CD's CRDs, closed to unknown fields.
func argoSchema(t *testing.T, file string) *jsonschema.Schema {
	t.Helper()
	text, err := os.ReadFile(fixture.Shared(t, "argocd", file))
	require.NoError(t, err)
	schema := dig(dig(parse(t, string(text)), "spec", "versions").([]any)[0], "schema", "openAPIV3Schema")
	closeSchema(schema)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("crd.json", schema))
	compiled, err := compiler.Compile("crd.json")
	require.NoError(t, err)
	return compiled
}

func closeSchema(schema any) {
	if properties, ok := dig(schema, "properties").(object); ok {
		schema.(object)["additionalProperties"] = false
		for _, property := range properties {
			closeSchema(property)
		}
	}
	if items := dig(schema, "items"); items != nil {
		closeSchema(items)
	}
}

func TestGoldenObjectsFitArgoCDsCRDs(t *testing.T) {
	t.Parallel()
	schemas := map[any]*jsonschema.Schema{"Application": argoSchema(t, "application-crd.yaml"), "AppProject": argoSchema(t, "appproject-crd.yaml")}
	checked := map[any]int{}
	for _, golden := range []string{"argocd", "vendored", "site"} {
		for name, text := range readArchive(t, "testdata/golden/"+golden+".txtar") {
			if strings.Contains(text, "apiVersion: argoproj.io/") && !strings.Contains(name, "/templates/") {
				parsed := parse(t, text)
				require.NoError(t, schemas[parsed["kind"]].Validate(parsed), "%s in %s", name, golden)
				checked[parsed["kind"]]++

				dig(parsed, "spec").(object)["unknown"] = true
				require.Error(t, schemas[parsed["kind"]].Validate(parsed), "the schema must notice an unknown field")
			}
		}
	}
	assert.Equal(t, []any{true, true}, []any{checked["Application"] > 0, checked["AppProject"] > 0})
}
