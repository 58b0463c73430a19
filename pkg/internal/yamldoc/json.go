package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// fromJSON turns one JSON value into nodes. Numbers keep their text. YAML
// parsers are no substitute: they refuse surrogate pairs and long keys.
func fromJSON(text []byte) (*yaml.Node, error) {
	if !json.Valid(text) {
		return nil, errors.New("not valid JSON")
	}
	reader := jsonReader{decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	reader.decoder.UseNumber()
	return reader.value()
}

type jsonReader struct {
	decoder *json.Decoder
	text    []byte
	offset  int64
	// line is the current one, which starts at the offset lineStart.
	line, lineStart int
}

func (r *jsonReader) value() (*yaml.Node, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, err
	}
	end := r.decoder.InputOffset()
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	if last := bytes.LastIndexByte(r.text[r.offset:end], '\n'); last >= 0 {
		r.lineStart = int(r.offset) + last + 1
	}
	r.offset = end

	node := Plain("null")
	switch token := token.(type) {
	case json.Delim:
		return r.collection(token)
	case string:
		node = String(token)
	case json.Number:
		node = Plain(token.String())
	case bool:
		node = Plain(strconv.FormatBool(token))
	}
	// The column is that of the scalar's last byte.
	node.Line, node.Column = r.line, int(end)-r.lineStart
	return node, nil
}

func (r *jsonReader) collection(opening json.Delim) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.SequenceNode, Line: r.line}
	if opening == '{' {
		node.Kind = yaml.MappingNode
	}
	for r.decoder.More() {
		child, err := r.value()
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err := r.decoder.Token()
	return node, err
}
