// Package filetree holds a set of files in memory.
package filetree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// File is immutable, so trees can share it.
type File struct {
	Data       []byte
	Sum        string // SHA-256 of Data, in hex
	Executable bool
}

// NewFile returns a file that holds data.
func NewFile(data []byte) File { return File{Data: data, Sum: Sum(data)} }

// Sum returns the SHA-256 of data, in hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Tree maps clean, slash-separated, relative paths to files.
type Tree map[string]File

// Add puts a file with the given content at name.
func (t Tree) Add(name string, data []byte) { t[name] = NewFile(data) }

// Has reports whether the tree holds a file at name.
func (t Tree) Has(name string) bool {
	_, ok := t[name]
	return ok
}

// Mount adds every file of other below dir.
func (t Tree) Mount(dir string, other Tree) {
	for name, file := range other {
		t[path.Join(dir, name)] = file
	}
}

// Paths returns the paths of all files, sorted.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Digest identifies the tree's paths and contents.
func (t Tree) Digest() string {
	var listing []byte
	for _, name := range t.Paths() {
		listing = fmt.Appendf(listing, "%s  %s\n", t[name].Sum, name)
	}
	return Sum(listing)
}

// Mode returns the permissions with which the file is written.
func (f File) Mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// WriteTo writes the files into dir, which must exist, and never outside it.
func (t Tree) WriteTo(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, file := range t {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, file.Data, file.Mode()); err != nil {
			return err
		}
	}
	return nil
}

// Exists reports whether fsys has a file or a folder at name.
func Exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// IsGitDir reports whether a path with slashes names a .git folder, or something in one.
func IsGitDir(name string) bool { return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") }

// FS returns the tree as a file system.
func (t Tree) FS() fs.FS {
	files := make(fstest.MapFS, len(t))
	for name, file := range t {
		files[name] = &fstest.MapFile{Data: file.Data, Mode: file.Mode()}
	}
	return files
}

// Below returns the path of name from dir, if it lies within.
func Below(dir, name string) (string, bool) {
	switch dir {
	case ".":
		return name, true
	case name:
		return ".", true
	}
	return strings.CutPrefix(name, dir+"/")
}
