package yamldoc

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Salvage returns every document that a YAML reader may find in data, which
// may be anything. It is for guards: a fault in one document hides no other,
// and an error means that data is past a limit, and cannot be vouched for.
func Salvage(name string, data []byte) ([]*yaml.Node, error) {
	// A reader that is handed one document at a time drops a byte order mark before each.
	return salvage(name, bytes.ReplaceAll(Normalize(data), []byte("\n\ufeff"), []byte("\n")))
}

func salvage(name string, text []byte) ([]*yaml.Node, error) {
	for _, lineEnd := range []string{"\u0085", "\u2028", "\u2029"} { // to the parser, that is
		text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
	}
	var roots []*yaml.Node
	var used tally
	for _, piece := range withLooseCuts(split(text)) {
		if err := checkPunctuation(name, piece.text); err != nil {
			return nil, err
		}
		root := piece.firstValue()
		if root == nil {
			continue
		}
		expansion := expander{file: name, dialect: Lenient, lineOffset: piece.firstLine - 1, used: &used}
		roots = append(roots, expansion.expand(root, 0))
		if expansion.stopped {
			return nil, expansion.problems[len(expansion.problems)-1:]
		}
	}
	return roots, nil
}

// withLooseCuts adds the pieces of Helm and Kustomize, which also cut at a line that only starts like a marker.
func withLooseCuts(chunks []chunk) []chunk {
	for _, whole := range slices.Clone(chunks) {
		if !bytes.Contains(whole.text, []byte("\n---")) {
			continue
		}
		line := whole.firstLine
		for text := range bytes.SplitSeq(whole.text, []byte("\n---")) {
			chunks = append(chunks, chunk{text: text, firstLine: line})
			line += bytes.Count(text, []byte("\n")) + 1
		}
	}
	return chunks
}

// firstValue returns what a reader gets that does not look at what follows, or nil.
func (c chunk) firstValue() *yaml.Node {
	if c.isJSON() {
		root, _ := fromJSON(c.text) // it is valid
		return root
	}
	var document yaml.Node
	if yaml.Unmarshal(c.text, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}
