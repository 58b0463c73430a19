package git

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// WithheldError is about a file that stands in for its content, which an Argo CD with the key or with LFS reads in its place.
type WithheldError string

func (w WithheldError) Error() string { return string(w) }

// Withheld returns a WithheldError for a file that git-crypt has encrypted, and for a pointer of Git LFS.
func Withheld(name string, data []byte) error {
	if bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) {
		return WithheldError(name + ", which git-crypt has locked")
	} else if isLFSPointer(data) {
		return WithheldError(name + ", which is in Git LFS")
	}
	return nil
}

// isLFSPointer reports whether a file's bytes only say where Git LFS keeps its content.
func isLFSPointer(data []byte) bool {
	return bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/"))
}

var lfsObject = regexp.MustCompile(`(?m)^oid sha256:([0-9a-f]{64})$`)

// fromLFS returns what a pointer stands for if the clone with the given Git folder has that, and else the pointer.
// So a commit reads as its work tree does.
func fromLFS(gitDir string, pointer []byte) []byte {
	const largest = 100 << 20
	match := lfsObject.FindSubmatch(pointer)
	if match == nil {
		return pointer
	}
	sum := string(match[1])
	name := filepath.Join(gitDir, "lfs", "objects", sum[:2], sum[2:4], sum)
	if info, err := os.Stat(name); err != nil || info.Size() > largest {
		return pointer
	}
	if data, _ := os.ReadFile(name); filetree.Sum(data) == sum { // what cannot be read has another sum
		return data
	}
	return pointer
}
