package verify

import (
	"bytes"
	"io/fs"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// valuesDocument is a chart's values as the user wrote them. It is parsed once, however many findings point into it.
type valuesDocument struct {
	// root is nil if Helm refuses the text, which then has no value to find.
	root *yaml.Node
	// written still has its aliases, and aliased holds what they refer to.
	written *yaml.Node
	aliased map[*yaml.Node]bool
}

func (v *verifier) valuesFile(name string) *valuesDocument {
	document, _ := v.valueFiles.Do(name, func() (*valuesDocument, error) {
		text, err := fs.ReadFile(v.tree.Checkout.FS, name)
		return parseValues(text), err
	}) // the chart has read it
	return document
}

func (v *verifier) inlineValues(text string) *valuesDocument {
	document, _ := v.valueTexts.Do(text, func() (*valuesDocument, error) { return parseValues([]byte(text)), nil })
	return document
}

func parseValues(text []byte) *valuesDocument {
	parsed := &valuesDocument{aliased: map[*yaml.Node]bool{}}
	if documents, _ := yamldoc.Parse("", yamldoc.Normalize(text), yamldoc.Lenient); len(documents) > 0 {
		parsed.root = documents[0].Root
	}
	var written yaml.Node
	if bytes.ContainsRune(text, '&') && yaml.Unmarshal(text, &written) == nil && len(written.Content) > 0 {
		parsed.written = written.Content[0]
		yamldoc.Visit(parsed.written, func(node *yaml.Node) { parsed.aliased[node.Alias] = true })
	}
	return parsed
}

// refersTo reports whether the document has an alias for the value at path, or for a part of it.
func (d *valuesDocument) refersTo(path []string) (found bool) {
	yamldoc.Visit(yamldoc.Lookup(d.written, path...), func(node *yaml.Node) { found = found || d.aliased[node] })
	return found
}
