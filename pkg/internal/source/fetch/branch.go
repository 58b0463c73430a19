package fetch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

const branchKind = "branch"

// IsBranch reports whether a revision of a Git repository can move. The repository tells when it
// is fetched, and the cache remembers that. Until then, only a few names do.
func (c *Client) IsBranch(source, revision string) bool {
	ref := Reference{Source: source, Version: revision}
	if revision == "HEAD" || (strings.HasPrefix(revision, "refs/") && !strings.HasPrefix(revision, "refs/tags/")) {
		return true
	} else if kind, isKnown := c.kinds.Load(ref); isKnown {
		return kind == branchKind
	}
	kind, err := os.ReadFile(c.cacheFor(ref).kindPath(ref))
	return string(kind) == branchKind || (err != nil && (revision == "main" || revision == "master"))
}

// noteKind takes from a repository into which ref was just fetched whether that is a branch.
func (c *Client) noteKind(ref Reference, repository git.Repository) {
	fetched, _ := os.ReadFile(filepath.Join(repository.Dir, "FETCH_HEAD")) // each fetch writes it
	kind := "fixed"
	if bytes.Contains(fetched, []byte("\tbranch '"+ref.Version+"' of ")) {
		kind = branchKind
	}
	if c.kinds.Store(ref, kind); c.cache.dir != "" {
		_ = writeAtomically(c.cacheFor(ref).kindPath(ref), []byte(kind)) // the user is told when the archive cannot be cached either
	}
}

func (c cache) kindPath(ref Reference) string { return c.refPath(ref) + ".kind" }
