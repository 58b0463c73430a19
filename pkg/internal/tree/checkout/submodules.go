package checkout

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync/atomic"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// ListThroughSubmodules is List with the files of each submodule, as Argo CD has them on its disk.
// One that is not at hand gets a file for its folder to show by, and is returned among absent.
func (c *Checkout) ListThroughSubmodules(at Folder) (files []string, absent []git.SubmoduleError, err error) {
	found, err := c.list(at)
	files = slices.Clone(found.files)
	for _, submodule := range found.submodules {
		err = cmp.Or(err, fs.WalkDir(at.FS, submodule, func(name string, entry fs.DirEntry, err error) error {
			if missing, isAbsent := errors.AsType[git.SubmoduleError](err); isAbsent {
				files, absent = append(files, path.Join(name, ".git")), append(absent, missing)
				return nil
			} else if err == nil && !entry.IsDir() {
				files = append(files, name)
			}
			return err
		}))
	}
	return files, absent, err
}

// Watched is a file system that notes the first submodule that is asked for and not at hand,
// for readers that reword errors or pass over them.
type Watched struct {
	fs.FS
	first atomic.Pointer[git.SubmoduleError]
}

// Absent returns the error about that submodule, or nil.
func (w *Watched) Absent() error {
	if first := w.first.Load(); first != nil {
		return *first
	}
	return nil
}

func (w *Watched) note(err error) error {
	if absent, isAbsent := errors.AsType[git.SubmoduleError](err); isAbsent {
		w.first.CompareAndSwap(nil, &absent)
	}
	return err
}

// Stat implements fs.StatFS.
func (w *Watched) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(w.FS, name)
	return info, w.note(err)
}

// ReadDir implements fs.ReadDirFS.
func (w *Watched) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return entries, w.note(err)
}

// ReadFile implements fs.ReadFileFS.
func (w *Watched) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(w.FS, name)
	return data, w.note(err)
}
