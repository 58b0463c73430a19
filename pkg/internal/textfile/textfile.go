// Package textfile changes a file of the user's, and keeps its encoding, its
// permissions and any link to it.
package textfile

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
)

// File is a file's text, with its own line ends, and without a byte order mark.
type File struct {
	Name, Text string
	encoding   encoding.Encoding
	// read is what Read found.
	read []byte
}

// New returns a file that has yet to be written.
func New(name string) *File { return &File{Name: name, encoding: encoding.Nop} }

// Read reads a file that is known to be text.
func Read(name string) (*File, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file := New(name)
	file.read = data
	for mark, marked := range map[string]encoding.Encoding{
		"\ufeff":   unicode.UTF8BOM,
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			file.encoding = marked
		}
	}
	file.Text, err = file.encoding.NewDecoder().String(string(data))
	return file, err
}

// LineEnd returns what ends the file's lines.
func (f *File) LineEnd() string {
	for _, end := range []string{"\r\n", "\n", "\r"} {
		if strings.Contains(f.Text, end) {
			return end
		}
	}
	return "\n"
}

// Lines returns the lines as a YAML parser counts them, each with its end.
func (f *File) Lines() []string { return line.FindAllString(f.Text, -1) }

var line = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n)|[^\r\n]+`)

// Edit returns the change from the file as it was read to Text.
func (f *File) Edit() (safewrite.Edit, error) {
	data, err := f.encoding.NewEncoder().Bytes([]byte(f.Text))
	return safewrite.Edit{Name: f.Name, Old: f.read, New: data}, err
}

// Write replaces the file in one step, so that it is never half-written.
func (f *File) Write() error {
	data, err := f.encoding.NewEncoder().Bytes([]byte(f.Text))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Name), 0o755); err != nil {
		return err
	}
	return safewrite.File(f.Name, data)
}
