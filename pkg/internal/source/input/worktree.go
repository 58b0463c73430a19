package input

import (
	"bytes"
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// workTree is a folder whose files, read whole, have the line ends that a commit would give them.
type workTree struct {
	fs.FS
	converted func() map[string]bool
}

// AsPushed returns fsys, which is the folder dir, as Argo CD will read it from
// Git. Git is asked only once a file with CRLFs is read.
func AsPushed(fsys fs.FS, dir string) fs.FS {
	return workTree{fsys, sync.OnceValue(func() map[string]bool { return convertedIn(git.Repository{Dir: dir}) })}
}

func (w workTree) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(w.FS, name) }
func (w workTree) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }
func (w workTree) ReadLink(name string) (string, error)   { return fs.ReadLink(w.FS, name) }

func (w workTree) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }

func (w workTree) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(w.FS, name)
	if crlf := []byte("\r\n"); bytes.Contains(data, crlf) && w.converted()[name] {
		data = bytes.ReplaceAll(data, crlf, []byte("\n"))
	}
	return data, err
}

// convertedIn returns the files whose CRLFs Git turns into LFs when they are added. Outside a work tree there are none.
func convertedIn(repository git.Repository) map[string]bool {
	setting, _ := repository.Run(context.Background(), nil, "config", "--type=bool-or-str", "core.autocrlf") // unset is off
	isAuto := slices.Contains([]string{"true", "input"}, strings.TrimSpace(string(setting)))
	converted := map[string]bool{}
	for name, about := range lineEndsIn(repository) {
		has := func(word string) bool { return slices.Contains(about, word) }
		isGuessed := has("attr/text=auto") || (isAuto && has("attr/"))
		if has("attr/text") || (isGuessed && !has("w/-text") && !has("i/crlf") && !has("i/mixed")) {
			converted[name] = true
		}
	}
	return converted
}

// lineEndsIn returns Git's words for each file: its line ends in the index and in the work tree, and its attributes.
func lineEndsIn(repository git.Repository) map[string][]string {
	listing, _ := repository.Run(context.Background(), nil, "ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard")
	words := map[string][]string{}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		words[name] = strings.Fields(about)
	}
	return words
}
