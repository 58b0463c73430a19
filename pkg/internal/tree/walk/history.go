package walk

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// OpenAt is Open for the state at a Git revision, whose files it reads as they are needed.
func OpenAt(ctx context.Context, dir, revision string, formats []releases.Format, roots ...string) (*Checkout, error) {
	if err := git.CheckLinks(ctx, dir); err != nil {
		return nil, err
	}
	repository := git.Repository{Dir: dir}
	out, err := repository.Run(ctx, nil, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, problem.New(problem.Flag("base"), dir+" is not in a Git work tree", "compare two folders instead")
	}
	snapshot, err := repository.Snapshot(ctx, revision)
	if err != nil {
		return nil, problem.New(problem.Flag("base"), err.Error(), "name a branch, tag or commit; a shallow clone may have to fetch it first")
	}
	prefix := path.Clean(strings.TrimSuffix(string(out), "\n"))
	checkout := &Checkout{Dir: dir, Base: ".", clone: clone{base: snapshot}}
	if err := checkout.open(ctx, snapshot, prefix, formats, roots); err != nil {
		checkout.Close()
		return nil, err
	}
	return checkout, nil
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
	return w.render(ctx, w.resolve(ctx, checkout, app), app.facts)
}
