package identity

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// fromTerraform returns the Applications of a module.
func fromTerraform(data []byte) []app {
	file, _ := hclsyntax.ParseConfig(data, "", hcl.InitialPos) // what cannot be read is not compared
	module, _ := file.Body.(*hclsyntax.Body)
	var apps []app
	for _, resource := range (block{module}).all("resource") {
		metadata, spec := resource.one("metadata"), resource.one("spec")
		var sources []source
		for _, s := range spec.all("source") {
			sources = append(sources, source{repo: s.text("repo_url"), path: s.text("path"), ref: s.text("ref"), valueFile: s.one("helm").text("value_files")})
		}
		if destination := spec.one("destination"); len(sources) > 0 {
			found := app{
				name: metadata.text("name"), namespace: metadata.text("namespace"), project: spec.text("project"),
				destination: application.Destination{Server: destination.text("server"), Name: destination.text("name")},
			}
			found.locate(sources)
			apps = append(apps, found)
		}
	}
	return apps
}

type block struct{ *hclsyntax.Body }

func (b block) all(kind string) []block {
	var found []block
	for _, child := range b.Blocks {
		if child.Type == kind {
			found = append(found, block{child.Body})
		}
	}
	return found
}

func (b block) one(kind string) block { return append(b.all(kind), block{&hclsyntax.Body{}})[0] }

// text returns a literal, or the first of a list of them.
func (b block) text(name string) string {
	attribute := b.Attributes[name]
	if attribute == nil {
		return ""
	}
	value, _ := attribute.Expr.Value(nil) // anything but a literal is unknown
	if value.Type().IsTupleType() && value.IsKnown() && value.LengthInt() > 0 {
		value = value.Index(cty.Zero)
	}
	if !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}
