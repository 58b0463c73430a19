package checkout

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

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

// StepsThatTouch returns, newest first, the commits up to the checkout's that add or remove a line with text in Dir. It has none unless IsPast.
func (c *Checkout) StepsThatTouch(ctx context.Context, text string) []git.Step {
	if c.past.revision == "" {
		return nil
	}
	return c.clone.repository.StepsThatTouch(ctx, c.past.revision, c.clone.within, text)
}

// Reopen is OpenAt for another revision of a checkout that IsPast.
func (c *Checkout) Reopen(ctx context.Context, revision string) (*Checkout, error) {
	return OpenAt(ctx, c.Dir, revision, c.past.formats, c.past.roots...)
}

// ChangeOf returns the checkout as a change to base. If that was opened by the name of a branch, both stand for that branch.
func (c *Checkout) ChangeOf(base *Checkout) *Checkout {
	change := *c
	change.baseRevision = base.baseRevision
	return &change
}

// followBundle takes Dir back to where its bundle was, if it has one now and had none then.
func (c *Checkout) followBundle(past fs.FS) error {
	mark := path.Join(c.clone.within, record.ProvenanceFile)
	if filetree.Exists(past, mark) || !filetree.Exists(filetree.Confined(c.clone.top), mark) {
		return nil
	}
	former, err := formerPath(past, c.clone.top, mark)
	if way, wayErr := filepath.Rel(mark, former); err == nil && wayErr == nil {
		c.Dir, c.clone.within = filepath.Dir(filepath.Join(c.Dir, record.ProvenanceFile, way)), path.Dir(former)
	}
	return err
}

// formerPath returns where something that is at name below dir was in past, which has nothing there: at the path that is gone
// from dir and ends most like name. What lay below a folder with an entry of that name, as a site's cluster does, is not counted.
func formerPath(past fs.FS, dir, name string) (string, error) {
	var best []string
	most := 0
	_ = fs.WalkDir(past, ".", func(folder string, entry fs.DirEntry, err error) error { // what cannot be listed has no candidate
		candidate := path.Join(folder, path.Base(name))
		if err != nil || !entry.IsDir() || !filetree.Exists(past, candidate) {
			return nil //nolint:nilerr // as above
		}
		if _, err := os.Lstat(filepath.Join(dir, candidate)); err != nil {
			if shared := sharedSteps(candidate, name); shared > most {
				best, most = []string{candidate}, shared
			} else if shared == most {
				best = append(best, candidate)
			}
		}
		if folder == "." {
			return nil
		}
		return fs.SkipDir
	})
	if len(best) > 1 {
		return "", problem.New(problem.Flag("base"), name+" is new, and may have been any of "+markup.FirstFew(best), "move one of them in each change")
	}
	return append(best, name)[0], nil
}

// sharedSteps counts those in which two paths end alike.
func sharedSteps(a, b string) (count int) {
	for ; a != "." && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		count++
	}
	return count
}
