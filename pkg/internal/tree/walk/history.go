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
	if inDir := filepath.Join(dir, rootFile); rootFile != "" {
		if exists(inDir) {
			rootFile = inDir
		}
		relative, inside := relativeTo(dir, rootFile)
		if !inside {
			return openWithOutsideRoot(then, rootFile)
		}
		rootFile = relative
	}
	if !exists(filepath.Join(then, cmp.Or(rootFile, application.RootFile))) {
		return nil, nil //nolint:nilnil // as documented
	}
	return Open(then, rootFile)
}

// openWithOutsideRoot keeps a relative rootFile from being looked for in dir, where it would name another file.
func openWithOutsideRoot(dir, rootFile string) (*Checkout, error) {
	absolute, err := filepath.Abs(rootFile)
	if err != nil {
		return nil, err
	}
	return Open(dir, absolute)
}

// relativeTo returns the path of name from dir, if it lies within.
func relativeTo(dir, name string) (string, bool) {
	absoluteDir, dirErr := filepath.Abs(dir)
	absolute, nameErr := filepath.Abs(name)
	relative, err := filepath.Rel(absoluteDir, absolute)
	return relative, errors.Join(dirErr, nameErr, err) == nil && filepath.IsLocal(relative)
}

// RenderIn renders an Application of one tree from the files of another checkout.
// That is what it deploys once it sees a commit that its parent has yet to apply.
func (w *Walker) RenderIn(ctx context.Context, checkout *Checkout, app *App) Rendering {
	return w.render(ctx, w.resolve(ctx, checkout, app))
}
