package render

import (
	"cmp"
	"io/fs"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// recorder notes what one run of a tool learns of a repository. The tools only ask about a path, or read a file whole.
type recorder struct {
	fs.FS
	inputs map[string]string
	// unseen is about the first path that Argo CD can read and this run cannot: a locked file, or an absent submodule.
	unseen error
}

const readMark = "read: "

func (r *recorder) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(r.FS, name)
	r.unseen = cmp.Or(r.unseen, git.AbsentSubmodule(err))
	switch {
	case r.inputs[name] != "":
	case err != nil:
		r.inputs[name] = err.Error()
	case info.IsDir():
		r.inputs[name] = "a folder"
	default:
		r.inputs[name] = "a file of size " + strconv.FormatInt(info.Size(), 10)
	}
	return info, err
}

func (r *recorder) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(r.FS, name)
	if r.inputs[name] = readMark + filetree.Sum(data); err != nil {
		r.inputs[name] = readMark + err.Error()
	}
	r.unseen = cmp.Or(r.unseen, git.Withheld(name, data), git.AbsentSubmodule(err))
	return data, err
}

// holds reports whether a tool would learn the same of files as it once recorded.
func holds(files fs.FS, inputs map[string]string) bool {
	again := &recorder{FS: files, inputs: map[string]string{}}
	for name, state := range inputs {
		// A failure is recorded too.
		if strings.HasPrefix(state, readMark) {
			_, _ = yamldoc.ReadFile(again, name)
		} else {
			_, _ = again.Stat(name)
		}
		if again.inputs[name] != state {
			return false
		}
	}
	return true
}
