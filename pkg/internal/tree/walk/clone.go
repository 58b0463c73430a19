package walk

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// clone is what Git knows of a checkout. Git is asked only when the walk needs to know.
type clone struct {
	// base is set if the checkout is a commit rather than the work tree.
	base     *git.Snapshot
	workTree *git.WorkTree

	answers   parallel.Memo[string, string]
	revisions parallel.Memo[string, folder]
	listings  parallel.Memo[string, listing]

	mutex  sync.Mutex
	opened []*git.Snapshot
}

func (c *clone) close() {
	if c.workTree != nil {
		_ = c.workTree.Close() // it only reads
	}
	for _, snapshot := range append(c.opened, c.base) {
		if snapshot != nil {
			_ = snapshot.Close() // it only reads
		}
	}
}

func (c *Checkout) git(ctx context.Context, args ...string) (string, error) {
	return c.clone.answers.Do(strings.Join(args, " "), func() (string, error) {
		out, err := git.Repository{Dir: c.Dir}.Run(ctx, nil, args...)
		return strings.TrimSuffix(string(out), "\n"), err
	})
}

// isClone reports whether the top of the checkout is that of a Git work tree.
func (c *Checkout) isClone(ctx context.Context) bool {
	if c.isPartial {
		return false
	}
	prefix, err := c.git(ctx, "rev-parse", "--show-prefix")
	return err == nil && path.Clean(prefix) == c.Base
}

func (c *Checkout) remoteURLs(ctx context.Context) []string {
	// The configured URL counts, and so does what an insteadOf rule makes of it.
	configured, _ := c.git(ctx, "config", "--get-regexp", `^remote\..*\.url$`) // no answer is no remote
	rewritten, _ := c.git(ctx, "remote", "-v")
	return slices.DeleteFunc(strings.Fields(configured+" "+rewritten), func(word string) bool { return !strings.ContainsAny(word, ":/") })
}

// identify decides which repository the checkout is, from the sources of its roots. The clone's remotes
// decide if a source names one. Otherwise, as in a fork, it is the first whose folder is here.
func (c *Checkout) identify(ctx context.Context, sources []Source) error {
	if c.repoURL != "" {
		return nil
	}
	c.remotes = c.remoteURLs(ctx)
	own := slices.IndexFunc(sources, func(s Source) bool { return c.IsOwn(s.RepoURL) })
	if !c.isClone(ctx) {
		if prefix, _ := c.git(ctx, "rev-parse", "--show-prefix"); own >= 0 && c.isSearched {
			return problem.New(problem.Position{File: c.Dir}, "is no bundle, and not the top of its repository", "name the top, and pass --root "+path.Clean(prefix))
		}
		c.remotes, own = nil, -1
	}
	isHere := func(s Source) bool { return s.Path != "" && filetree.Exists(c.FS, path.Clean(s.Path)) }
	if own < 0 {
		own = slices.IndexFunc(sources, func(s Source) bool { return isHere(s) && path.Clean(s.Path) != "." })
	}
	if own < 0 && len(c.remotes) == 0 && len(sources) > 0 {
		// A source without a path lends its files, as one's own repository does to a vendor's chart.
		own = max(0, slices.IndexFunc(sources, func(s Source) bool { return isHere(s) || s.Path == "" }))
	}
	if own >= 0 {
		if c.repoURL = sources[own].RepoURL; !c.isSearched && (isHere(sources[own]) || sources[own].Path == "") {
			c.rootRevision = sources[own].TargetRevision
		}
	}
	return nil
}

// standsFor reports whether the checkout is taken for a revision of its repository: the
// root's, the default branch or the current one, and any at all if Git cannot tell them apart.
func (c *Checkout) standsFor(ctx context.Context, revision string) bool {
	if revision == "" || revision == "HEAD" || revision == c.rootRevision || !c.isClone(ctx) {
		return true
	}
	branches := []string{"main", "master"}
	if head, err := c.git(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"); err == nil {
		branches = append(branches, strings.TrimPrefix(head, "origin/"))
	}
	current, _ := c.git(ctx, "branch", "--show-current") // none is none
	if slices.Contains(append(branches, current), strings.TrimPrefix(revision, "refs/heads/")) {
		return true
	}
	_, isKnown := c.otherRevision(ctx, revision)
	return !isKnown && len(c.remoteURLs(ctx)) == 0
}

// otherRevision reads a branch, tag or commit from the clone.
func (c *Checkout) otherRevision(ctx context.Context, revision string) (folder, bool) {
	at, err := c.clone.revisions.Do(revision, func() (folder, error) {
		snapshot, err := git.Repository{Dir: c.Dir}.Published(context.WithoutCancel(ctx), revision)
		if err != nil {
			return folder{}, err
		}
		c.clone.mutex.Lock()
		defer c.clone.mutex.Unlock()
		c.clone.opened = append(c.clone.opened, snapshot)
		return folder{id: revision, fsys: snapshot, dir: "."}, nil
	})
	return at, err == nil
}

// listing names a repository's files, the links among them apart.
type listing struct{ files, links []string }

// list leaves out what Git would not commit.
func (c *Checkout) list(ctx context.Context, at folder) (listing, error) {
	return c.clone.listings.Do(at.id, func() (found listing, err error) {
		if at.inCheckout && c.clone.workTree != nil && c.isClone(ctx) {
			found.files, found.links = c.clone.workTree.Files()
			return found, nil
		}
		start := "."
		if _, isMounted := at.fsys.(mounted); isMounted {
			start = c.Base
		}
		err = fs.WalkDir(at.fsys, start, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil && name == start:
				return nil // the folder did not exist at that commit
			case err != nil:
				return err
			case entry.Name() == ".git" && entry.IsDir():
				return fs.SkipDir
			case entry.Type() == fs.ModeSymlink:
				found.links = append(found.links, name)
			case entry.IsDir():
				return nil
			}
			found.files = append(found.files, name)
			return nil
		})
		return found, err
	})
}

// checkLinks fails as the repo-server does on a link, anywhere in the repository, that leaves it.
func (c *Checkout) checkLinks(ctx context.Context, at folder) error {
	if at.inCheckout && !c.isClone(ctx) {
		return nil // nothing says which of these files are committed
	}
	found, err := c.list(ctx, at)
	for _, link := range found.links {
		if target, err := fs.ReadLink(at.fsys, link); err == nil && (path.IsAbs(target) || !fs.ValidPath(path.Join(path.Dir(link), target))) {
			return fmt.Errorf("%w: the link %s leaves the repository, so Argo CD reads nothing from it", ErrBadPath, link)
		}
	}
	return err
}
