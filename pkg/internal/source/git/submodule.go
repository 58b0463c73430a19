package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
)

// submoduleMode is Git's mode for an entry that names a commit of another repository.
const submoduleMode = "160000"

// SubmoduleError is the error for a submodule whose files are not at hand, and for each path within it.
// It is no fs.ErrNotExist, since Argo CD checks submodules out and will find them.
type SubmoduleError struct {
	// Commit is the one that its repository records.
	Path, Commit string
	// IsCheckedOut is true if it has a clone, which lacks the commit.
	IsCheckedOut bool
}

func (e SubmoduleError) Error() string {
	if !e.IsCheckedOut {
		return "the submodule " + e.Path + ", which is not checked out at " + e.Commit + " (git submodule update --init --recursive)"
	}
	return "the submodule " + e.Path + ", whose clone lacks the commit " + e.Commit + " (fetch it there)"
}

// AbsentSubmodule returns the SubmoduleError that err holds, or nil.
func AbsentSubmodule(err error) error {
	if absent, ok := errors.AsType[SubmoduleError](err); ok {
		return absent
	}
	return nil
}

// IsSubmodule reports whether an entry of a WorkTree or a Snapshot is one.
func IsSubmodule(entry fs.DirEntry) bool {
	own, ok := entry.(interface{ isSubmodule() bool })
	return ok && own.isSubmodule()
}

// addSubmodule takes in a commit from the clone that is checked out at name, in the work tree at top.
func (s *Snapshot) addSubmodule(ctx context.Context, top, name, commit string) {
	dir := filepath.Join(top, name)
	// A link that a branch has put in its place leads to another top.
	if own, _, _ := Locate(dir); own != dir {
		s.absent[name] = SubmoduleError{Path: name, Commit: commit}
	} else if s.add(ctx, Repository{Dir: dir}, top, name, commit) != nil {
		s.absent[name] = SubmoduleError{Path: name, Commit: commit, IsCheckedOut: true}
	}
}
