package checkout

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Watched is a file system that notes the files that are read whole. For readers that reword errors
// or pass over them, it also notes the first submodule that is asked for and not at hand, and the files whose content is withheld.
type Watched struct {
	fs.FS
	first atomic.Pointer[git.SubmoduleError]

	mutex sync.Mutex
	// read has, for each file, its git.WithheldError or nil.
	read map[string]error
}

// Read returns those files, sorted.
func (w *Watched) Read() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Sorted(maps.Keys(w.read))
}

// Withheld returns the git.WithheldError of a file that was read, or nil.
func (w *Watched) Withheld(name string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.read[name]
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
	if err == nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if w.read == nil {
			w.read = map[string]error{}
		}
		w.read[name] = git.Withheld(name, data)
	}
	return data, w.note(err)
}
