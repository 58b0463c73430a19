package input

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// IsInGitDir reports whether a path leads into a .git folder, where a CI checkout keeps its token.
func IsInGitDir(name string) bool { return filetree.IsGitDir(filepath.ToSlash(resolve(name))) }

// checkNotGits comes before a file is opened, since a parser's message may quote it.
func checkNotGits(name string) error {
	if IsInGitDir(name) {
		return problem.New(problem.Position{File: name}, "is a file of Git's own, which may hold a token", "name another")
	}
	return nil
}

// withoutGit is the folder dir, in which no file of Git's own can be opened.
type withoutGit struct {
	fs.FS
	dir string
}

func (w withoutGit) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func (w withoutGit) Open(name string) (fs.File, error) {
	if err := checkNotGits(filepath.Join(w.dir, name)); err != nil {
		return nil, err
	}
	return w.FS.Open(name)
}

// IsBelow reports whether the file at name lies in dir, once links are followed.
func IsBelow(dir, name string) bool {
	below, err := filepath.Rel(resolve(dir), resolve(name))
	return err == nil && filepath.IsLocal(below)
}

// IsOutsideClone reports whether the file namer lies in a clone that does not hold the path name.
func IsOutsideClone(namer, name string) bool {
	top, _, inClone := git.Locate(namer)
	return inClone && (!IsBelow(top, name) || IsInGitDir(name))
}

// CheckInClone refuses such a path if namer is committed, and so may be a stranger's. Its error has no position.
func CheckInClone(ctx context.Context, namer, name, remedy string) error {
	if !IsOutsideClone(namer, name) || !git.MayBeCommitted(ctx, namer) {
		return nil
	}
	return problem.New(problem.Position{}, "a committed file may not name "+name+", which is no part of its repository", remedy)
}
