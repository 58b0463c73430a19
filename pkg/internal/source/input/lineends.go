package input

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// asCommitted is a folder whose files, read whole, have the line ends that Git
// holds, whether or not the checkout has core.autocrlf on. What is declared binary stays as it is.
type asCommitted struct {
	fs.FS
	// lineEnds is called only once a file with CRLFs is read.
	lineEnds func() map[string][]string
}

func newAsCommitted(root *os.Root) asCommitted {
	return asCommitted{withoutGit{root.FS(), root.Name()}, sync.OnceValue(func() map[string][]string { return lineEndsIn(git.Repository{Dir: root.Name()}) })}
}

func (a asCommitted) Stat(name string) (fs.FileInfo, error) { return fs.Stat(a.FS, name) }

func (a asCommitted) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(a.FS, name)
	if mayBeConverted(data) && !slices.Contains(a.lineEnds()[name], "attr/-text") {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, err
}

// mayBeConverted reports whether Git could have given data its CRLFs. It
// converts every line or none, and leaves alone what it takes for binary: a file
// with a NUL, a lone CR, or more than one control character to 128 others.
func mayBeConverted(data []byte) bool {
	lines := bytes.Count(data, []byte("\r\n"))
	if lines == 0 || lines != bytes.Count(data, []byte("\n")) || lines != bytes.Count(data, []byte("\r")) || bytes.IndexByte(data, 0) >= 0 {
		return false
	}
	controls := 0
	for _, b := range bytes.TrimSuffix(data, []byte("\x1a")) {
		if b == 0x7f || (b < ' ' && bytes.IndexByte([]byte("\b\t\n\f\r\x1b"), b) < 0) {
			controls++
		}
	}
	return controls <= (len(data)-2*lines-controls)/128
}
