// Package yamldoc reads YAML and JSON as people save them, keeping line
// numbers and each scalar's text, and writes YAML in the project's one style.
package yamldoc

import (
	"bytes"
	"io"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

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
		return nil, tooLarge(name)
	}
	return Text(name, content.Bytes())
}

// Text is ReadText for bytes at hand.
func Text(name string, data []byte) ([]byte, error) {
	text := Normalize(data)
	if line := firstBadLine(text); line > 0 {
		return nil, problem.New(problem.Position{File: name, Line: line}, "is not UTF-8 text", "save the file as UTF-8")
	}
	return text, CheckConflict(name, text)
}

// Normalize is Text without its checks, for data that may be anything.
func Normalize(data []byte) []byte {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data) // it fails only without a mark
	}
	return withLF(text)
}

func withLF(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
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
