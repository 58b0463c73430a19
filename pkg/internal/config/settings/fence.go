package settings

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Fence keeps the paths that a committed file gives the commands that read a folder to what a commit would hold.
// The zero value bars nothing.
type Fence struct {
	tree  *git.WorkTree
	paths Taken
}

// Fence returns that of the settings. A path that is typed too is the user's choice. The caller must close it.
func (t Taken) Fence(ctx context.Context, typed Flags) (Fence, error) {
	paths := slices.DeleteFunc(slices.Clone(t), func(s Setting) bool {
		return s.row.path == nil || !s.row.isIn(Check) || s.row.isIn(Bundle) || s.isAmong(typed[s.Flag()])
	})
	if len(paths) == 0 || !git.MayBeCommitted(ctx, paths[0].At.File) {
		return Fence{}, nil
	}
	top, _, _ := git.Locate(paths[0].At.File)
	tree, err := git.OpenWorkTree(ctx, top)
	if err != nil {
		return Fence{}, err
	}
	return Fence{tree, paths}, nil
}

// Close releases the work tree.
func (f Fence) Close() {
	if f.tree != nil {
		_ = f.tree.Close() // it only reads
	}
}

// Bars reports whether name must not be read for that value of a flag, which is name or a folder above it.
// It is so for what Git ignores, and for another clone that is no submodule.
func (f Fence) Bars(flag, value, name string) bool {
	if !slices.ContainsFunc(f.paths, func(s Setting) bool { return s.Flag() == flag && s.Value == value }) {
		return false
	}
	// A path that cannot be resolved cannot be read either.
	absolute, _ := filepath.Abs(name)
	dir, _ := filepath.EvalSymlinks(filepath.Dir(absolute))
	within, _ := filepath.Rel(f.tree.Top, filepath.Join(dir, filepath.Base(absolute)))
	_, err := f.tree.Stat(filepath.ToSlash(within))
	return errors.Is(err, git.ErrIgnored)
}
