package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Dialect settles the points on which YAML readers disagree about structure.
type Dialect int

const (
	// Standard lets a map's own keys win over a merge key (<<).
	Standard Dialect = iota
	// Kubernetes lets whichever comes last win, as Helm and kubectl do.
	Kubernetes
	// Lenient is Kubernetes for what charts render, which the user cannot
	// mend: of two equal keys the last wins.
	Lenient
)

// Document is one non-empty document of a file.
type Document struct {
	// Root has its aliases and merge keys expanded, and the file's line numbers.
	Root *yaml.Node
	// Text is the document as written, without markers. It is empty for JSON.
	Text string
}

// chunk is the text between two document markers.
type chunk struct {
	text      []byte
	firstLine int
}

// Parse returns the non-empty documents of text, which is UTF-8.
func Parse(name string, text []byte, dialect Dialect) ([]Document, error) {
	if err := checkPunctuation(name, text); err != nil {
		return nil, err
	}
	chunks := split(withLF(text))
	var used tally
	documents := make([]Document, len(chunks))
	errs := parallel.Each(len(chunks), func(i int) (err error) {
		if !used.isOver() {
			documents[i], err = chunks[i].parse(name, dialect, &used)
		}
		return err
	})
	if len(chunks) > 1 && used.isOver() {
		return nil, used.check(problem.Position{File: name}) // which line went past the limit depends on timing
	} else if err := problem.Join(errs...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(documents, func(d Document) bool { return IsNull(d.Root) }), nil
}

// ParseOne is Parse for a file that may hold one document. The place is empty
// if it holds none.
func ParseOne(name string, text []byte, dialect Dialect) (Place, error) {
	documents, err := Parse(name, text, dialect)
	switch {
	case err != nil || len(documents) == 0:
		return Place{File: name}, err
	case len(documents) > 1:
		return Place{File: name}, problem.New(problem.Position{File: name, Line: documents[1].Root.Line},
			"a second YAML document starts here, and only one is allowed", "merge the two, or give each a file")
	}
	return Place{File: name, Node: documents[0].Root}, nil
}

// split cuts text at its document markers. YAML allows "---" and "..." at the
// start of a line for nothing else, not even inside a string.
func split(text []byte) []chunk {
	var chunks []chunk
	start, offset, firstLine, number := 0, 0, 1, 0
	hasContent := false
	for line := range bytes.Lines(text) {
		number++
		switch {
		case isMarker(line):
			if hasContent {
				chunks = append(chunks, chunk{text: text[start:offset], firstLine: firstLine})
			}
			if hasContent = !isBlankOrComment(line[3:]); hasContent {
				start, firstLine = offset+3, number
			} else {
				start, firstLine = offset+len(line), number+1
			}
		case !hasContent:
			hasContent = !isBlankOrComment(line) && !bytes.HasPrefix(line, []byte("%YAML "))
		}
		offset += len(line)
	}
	if hasContent {
		chunks = append(chunks, chunk{text: text[start:], firstLine: firstLine})
	}
	return chunks
}

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) &&
		(len(line) == 3 || line[3] == ' ' || line[3] == '\t' || line[3] == '\n')
}

func isBlankOrComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) == 0 || line[0] == '#'
}

func (c chunk) isJSON() bool {
	trimmed := bytes.TrimSpace(c.text)
	return bytes.HasPrefix(trimmed, []byte("{")) && json.Valid(trimmed)
}

func (c chunk) parse(name string, dialect Dialect, used *tally) (Document, error) {
	// YAML lets each document start with a byte order mark.
	c.text = bytes.TrimPrefix(c.text, []byte("\ufeff"))
	var root *yaml.Node
	var text string
	var err error
	if c.isJSON() {
		root, err = fromJSON(c.text)
	} else {
		text = string(c.text)
		root, err = parseYAML(c.text)
	}
	if err != nil {
		return Document{}, c.syntaxProblem(name, err)
	}
	quoteBareTags(root, text)
	expansion := expander{file: name, dialect: dialect, lineOffset: c.firstLine - 1, used: used}
	root = expansion.expand(root, 0)
	return Document{Root: root, Text: text}, expansion.problems.Err()
}

func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, rest yaml.Node
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// The parser stops at the end of the first value, and what follows would be lost.
	if err := decoder.Decode(&rest); err == nil {
		return nil, errors.New("line " + strconv.Itoa(rest.Line) + ": unexpected document marker")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(document.Content) == 0 {
		return Plain("null"), nil
	}
	return document.Content[0], nil
}
