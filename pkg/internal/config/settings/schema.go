package settings

import "github.com/aicr-bundler/aicr/pkg/internal/yamldoc"

// Schema describes the file for editors. A setting's description is what usage says of its flag.
func Schema(usage func(section Section, flag string) string) *yamldoc.Schema {
	root := yamldoc.SchemaFor[struct {
		Kind       string                  `yaml:"kind" examples:"AICRConfig"`
		APIVersion string                  `yaml:"apiVersion" examples:"aicr.run/v1beta1"`
		Metadata   *struct{ yamldoc.Open } `yaml:"metadata"`
	}]("aicr settings")
	for _, r := range table() {
		parent, keys := root, r.keys()
		for _, key := range keys[:len(keys)-1] {
			if parent.Properties[key] == nil {
				parent.Properties[key] = &yamldoc.Schema{
					Type: []string{"object", "null"}, Properties: map[string]*yamldoc.Schema{}, Closed: root.Closed, Patterns: root.Patterns,
				}
			}
			parent = parent.Properties[key]
		}
		parent.Properties[r.name()] = r.schema(usage)
	}
	return root
}

func (r row) schema(usage func(Section, string) string) *yamldoc.Schema {
	scalar := []string{"string", "number", "boolean", "null"}
	schema := &yamldoc.Schema{Type: scalar}
	switch r.shape {
	case passedOver:
		return &yamldoc.Schema{Description: "AICR's; aicr passes it over."}
	case lacking:
		remedy, _ := Instead(r.flag)
		return &yamldoc.Schema{Description: "AICR's, and not supported: " + remedy + "."}
	case boolean:
		schema.Type = []string{"boolean", "null"}
	case number:
		schema.Type = []string{"integer", "null"}
	case list:
		schema.Type, schema.Items = []string{"array", "string", "null"}, &yamldoc.Schema{Type: scalar}
	case labels:
		schema.Type, schema.Items = []string{"object", "array", "string", "null"}, &yamldoc.Schema{Type: scalar}
		schema.Patterns = map[string]*yamldoc.Schema{".*": schema.Items}
	}
	schema.Description = "--" + r.flag + ": " + usage(Section(r.keys()[1]), r.flag)
	return schema
}
