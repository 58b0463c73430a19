package tests

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func printedSchema(t *testing.T, kind string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", parse(t, newWorkspace(t, nil).exits(0, "schema", kind).stdout)))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return schema
}

func TestPrintedSchemasTakeWhatAicrTakes(t *testing.T) {
	t.Parallel()
	examples := fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples"))
	recipe, site := printedSchema(t, "recipe"), printedSchema(t, "site")
	for _, text := range []string{examples["gpu-stack/recipe.yaml"], examples["site/types/hosted-gpu.yaml"], readArchive(t, "testdata/every-shape.txtar")["project/recipe.yaml"]} {
		require.NoError(t, recipe.Validate(parse(t, text)))
	}
	require.NoError(t, site.Validate(parse(t, examples["site/site.yaml"])))
	for _, text := range []string{"{}", "componentRefs: [{name: null}]", "componentRefs: [{name: a, vesion: 1}]", "componentRefs: [{name: a, manifestFiles: one.yaml}]"} {
		require.Error(t, recipe.Validate(parse(t, text)), text)
	}
	require.Error(t, site.Validate(parse(t, "clusters: [{name: a, destination: {nam: a}}]")))
	for _, file := range referenceRecipes(t) {
		require.NoError(t, recipe.Validate(parse(t, readFile(t, file))), file)
	}
}

// blockSchema is a block in the output of "terraform providers schema".
type blockSchema struct {
	Attributes map[string]struct {
		Type               json.RawMessage
		Required, Optional bool
	}
	BlockTypes map[string]struct {
		Block blockSchema
		Min   int `json:"min_items"`
		Max   int `json:"max_items"`
	} `json:"block_types"`
}

func (schema blockSchema) check(t *testing.T, body *hclsyntax.Body) {
	t.Helper()
	for name, attribute := range body.Attributes {
		declared := schema.Attributes[name]
		if name == "depends_on" {
			continue
		}
		require.True(t, declared.Required || declared.Optional, "%s may not be set at %s", name, attribute.SrcRange)
		want, err := ctyjson.UnmarshalType(declared.Type)
		require.NoError(t, err)
		// Without a context, anything but a literal fails.
		value, diagnostics := attribute.Expr.Value(nil)
		require.Empty(t, diagnostics)
		assert.Equal(t, want.IsPrimitiveType(), value.Type() == want, "the type of %s", name)
	}
	for name, declared := range schema.Attributes {
		assert.False(t, declared.Required && body.Attributes[name] == nil, "%s is required", name)
	}
	counts := map[string]int{}
	for _, block := range body.Blocks {
		require.Contains(t, schema.BlockTypes, block.Type)
		counts[block.Type]++
		schema.BlockTypes[block.Type].Block.check(t, block.Body)
		if block.Type == "source" {
			assert.Contains(t, block.Body.Attributes, "path", "the provider would make it .")
		}
	}
	for name, declared := range schema.BlockTypes {
		assert.True(t, counts[name] >= declared.Min && (declared.Max == 0 || counts[name] <= declared.Max), "%d blocks of %s", counts[name], name)
	}
}

func TestTerraformFitsTheProvidersSchema(t *testing.T) {
	t.Parallel()
	var schemas map[string]struct{ Block blockSchema }
	require.NoError(t, json.Unmarshal([]byte(readFile(t, fixture.Shared(t, "terraform", "schema.json"))), &schemas))
	checked := 0
	for name, text := range merged(readArchive(t, "testdata/golden/terraform.txtar"), below(readArchive(t, "testdata/golden/site-terraform.txtar"), "clusters")) {
		if !strings.HasSuffix(name, ".tf") {
			continue
		}
		file, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
		require.Empty(t, diagnostics)
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "resource" && block.Labels[0] == "argocd_application" {
				schemas["argocd_application"].Block.check(t, block.Body)
				checked++
			}
		}
	}
	assert.Equal(t, 16, checked)
}

func TestUsersTextStaysTextInHCL(t *testing.T) {
	t.Parallel()
	const text = "${file(\"x\")} %{ if true } $${ \\ \"\n# <<EOF"
	quoted, err := json.Marshal(text)
	require.NoError(t, err)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe("https://charts.example.com", "1.0.0") + "    argocd: {namespaceAnnotations: {for: " + string(quoted) + "}}"})
	w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "argocd-terraform", "-o", "bundle")
	file, diagnostics := hclsyntax.ParseConfig([]byte(w.read("bundle")["main.tf"]), "main.tf", hcl.InitialPos)
	require.Empty(t, diagnostics)
	var found []string
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(node hclsyntax.Node) hcl.Diagnostics {
		if block, ok := node.(*hclsyntax.Block); ok && block.Type == "managed_namespace_metadata" {
			value, diagnostics := block.Body.Attributes["annotations"].Expr.Value(nil)
			require.Empty(t, diagnostics)
			require.Equal(t, cty.String, value.GetAttr("for").Type())
			found = append(found, value.GetAttr("for").AsString())
		}
		return nil
	})
	assert.Equal(t, []string{text}, found)
}
