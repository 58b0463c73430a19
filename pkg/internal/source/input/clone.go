package input

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// IsInGitDir reports whether a path leads into a .git folder, where a CI checkout keeps its token.
func IsInGitDir(name string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(resolve(name)), "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
}

// IsOutsideClone reports whether the file namer lies in a clone that does not hold the path name.
func IsOutsideClone(namer, name string) bool {
	top, _, inClone := git.Locate(namer)
	below, err := filepath.Rel(top, resolve(name))
	return inClone && (err != nil || !filepath.IsLocal(below) || IsInGitDir(name))
}

// CheckInClone refuses such a path if namer is committed, and so may be a stranger's. Its error has no position.
func CheckInClone(ctx context.Context, namer, name, remedy string) error {
	if !IsOutsideClone(namer, name) || !git.MayBeCommitted(ctx, namer) {
		return nil
	}
	return problem.New(problem.Position{}, "a committed file may not name "+name+", which is no part of its repository", remedy)
}
