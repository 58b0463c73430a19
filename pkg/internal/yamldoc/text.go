// Package yamldoc reads YAML and JSON as people save them, keeping line
// numbers and each scalar's text, and writes YAML in the project's one style.
package yamldoc

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// MaxFileSize bounds each input file. The largest real one has 600 kB.
const MaxFileSize = 16 << 20

// ReadText reads an input file and returns it as UTF-8 without a byte order
// mark, and with LF for line ends. A last line without one stays so, since to
// Helm that is part of a block scalar's value.
func ReadText(name string, r io.Reader) ([]byte, error) {
	var content bytes.Buffer
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			content.Grow(int(min(info.Size(), MaxFileSize)) + bytes.MinRead)
		}
	}
	if _, err := content.ReadFrom(io.LimitReader(r, MaxFileSize+1)); err != nil {
		return nil, problem.New(problem.Position{File: name}, "cannot be read: "+err.Error(), "name a readable file")
	}
	if content.Len() > MaxFileSize {
		return nil, problem.New(problem.Position{File: name},
			fmt.Sprintf("is larger than the limit of %d MiB", MaxFileSize>>20), "split it into smaller files")
	}
	return Text(name, content.Bytes())
}

// Text is ReadText for bytes at hand.
func Text(name string, data []byte) ([]byte, error) {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		var err error
		if text, err = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return nil, problem.New(problem.Position{File: name}, "cannot be decoded: "+err.Error(), "save it as UTF-8")
		}
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if line := firstBadLine(text); line > 0 {
		return nil, problem.New(problem.Position{File: name, Line: line}, "is not UTF-8 text", "save the file as UTF-8")
	}
	return text, nil
}

func firstBadLine(text []byte) int {
	isText := func(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }
	if isText(text) {
		return 0
	}
	number := 1
	for line := range bytes.Lines(text) {
		if !isText(line) {
			break
		}
		number++
	}
	return number
}
