package checkout

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// past is what OpenAt was given.
type past struct {
	revision string
	formats  []releases.Format
	roots    []string
}

// StepsThatTouch returns, newest first, the commits up to the checkout's that add or remove a line with text. It has none unless IsPast.
func (c *Checkout) StepsThatTouch(ctx context.Context, text string) []git.Step {
	if c.past.revision == "" {
		return nil
	}
	return c.clone.repository.StepsThatTouch(ctx, c.past.revision, text)
}

// Reopen is OpenAt for another revision of a checkout that IsPast.
func (c *Checkout) Reopen(ctx context.Context, revision string) (*Checkout, error) {
	earlier, err := OpenAt(ctx, c.Dir, revision, c.past.formats, c.past.roots...)
	if err == nil {
		earlier.baseRevision = c.baseRevision
	}
	return earlier, err
}

// Beside returns the checkout as one side of a comparison. Both sides stand for the branch by which the user has named the base.
func (c *Checkout) Beside(other *Checkout) *Checkout {
	side := *c
	side.baseRevision = cmp.Or(c.baseRevision, other.baseRevision)
	return &side
}

// Settled returns the checkout such that it does or does not stand in for some paths of other branches, whichever it has.
func (c *Checkout) Settled(standsIn map[Read]bool) *Checkout {
	side := *c
	side.settled = standsIn
	return &side
}

// IsSettled reports whether it has come from Settled.
func (c *Checkout) IsSettled() bool { return c.settled != nil }

// baseBranch returns the branch by which the user has named the base, or "".
func (c *Checkout) baseBranch(ctx context.Context) string {
	if c.baseRevision == "" || c.baseRevision == "HEAD" || c.clone == nil {
		return ""
	}
	name := c.clone.ask(ctx, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", c.baseRevision)
	if onRemote, isRemote := strings.CutPrefix(name, "refs/remotes/"); isRemote {
		_, branch, _ := strings.Cut(onRemote, "/")
		return branch
	} else if branch, isLocal := strings.CutPrefix(name, "refs/heads/"); isLocal {
		return branch
	}
	return ""
}

// followBundle takes Dir back to where it was, if it lies in a bundle that was not there then.
func (c *Checkout) followBundle(past fs.FS) error {
	present, bundle := filetree.Confined(c.clone.top), c.clone.within
	if above := path.Dir(path.Dir(bundle)); path.Base(path.Dir(bundle)) == site.ClustersDir && isBundle(present, above) {
		bundle = above
	}
	if isBundle(past, bundle) || !isBundle(present, bundle) {
		return nil
	}
	gone := goneBundles(past, present, bundle)
	if len(gone) > 1 {
		return problem.New(problem.Flag("base"), "the bundle in "+bundle+" is new, and may have been any of "+markup.FirstFew(gone), "move one of them in each change")
	} else if len(gone) == 0 {
		return nil
	}
	part, _ := filetree.Below(bundle, c.clone.within)
	former := path.Join(gone[0], part)
	way, err := filepath.Rel(c.clone.within, former)
	c.Dir, c.clone.within = filepath.Join(c.Dir, way), former
	return err
}

func isBundle(files fs.FS, dir string) bool {
	return filetree.Exists(files, path.Join(dir, record.ProvenanceFile))
}

// goneBundles returns, of the outermost bundles that only past has, those whose paths end most like name.
func goneBundles(past, present fs.FS, name string) (best []string) {
	most := 0
	_ = fs.WalkDir(past, ".", func(dir string, entry fs.DirEntry, _ error) error { // what cannot be listed holds none
		if entry == nil || !entry.IsDir() || !isBundle(past, dir) {
			return nil
		}
		switch shared := sharedSteps(dir, name); {
		case isBundle(present, dir):
		case shared > most:
			best, most = []string{dir}, shared
		case shared == most:
			best = append(best, dir)
		}
		return fs.SkipDir
	})
	return best
}

// sharedSteps counts those in which two paths end alike.
func sharedSteps(a, b string) (count int) {
	for ; a != "." && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		count++
	}
	return count
}
