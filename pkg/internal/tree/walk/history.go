package walk

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// OpenAt is Open for the state at a Git revision, which it unpacks into the
// empty folder scratch. The checkout is nil if the root did not exist then.
func OpenAt(ctx context.Context, dir, rootFile, revision, scratch string) (*Checkout, error) {
	repository := git.Repository{Dir: dir}
	prefix, err := repository.Run(ctx, nil, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, problem.New(problem.Flag("base"), dir+" is not in a Git work tree", "compare two folders instead")
	}
	archive, err := repository.Archive(ctx, revision)
	if err != nil {
		return nil, problem.New(problem.Flag("base"), err.Error(), "name a branch, tag or commit; a shallow clone may have to fetch it first")
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if _, err := git.Extract(archive, root); err != nil {
		return nil, err
	}
	then := filepath.Join(scratch, strings.TrimSuffix(string(prefix), "\n"))
	if rootFile != "" && !exists(filepath.Join(dir, rootFile)) {
		relative, inside := relativeTo(dir, rootFile)
		if !inside {
			return Open(then, rootFile)
		}
		rootFile = relative
	}
	if !exists(filepath.Join(then, cmp.Or(rootFile, application.RootFile))) {
		return nil, nil //nolint:nilnil // as documented
	}
	return Open(then, rootFile)
}

// relativeTo returns the path of name from dir, if it lies within.
func relativeTo(dir, name string) (string, bool) {
	absoluteDir, dirErr := filepath.Abs(dir)
	absolute, nameErr := filepath.Abs(name)
	relative, err := filepath.Rel(absoluteDir, absolute)
	return relative, errors.Join(dirErr, nameErr, err) == nil && filepath.IsLocal(relative)
}
