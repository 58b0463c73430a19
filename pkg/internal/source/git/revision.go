package git

import (
	"context"
	"regexp"
	"strings"
)

var fixedRevision = regexp.MustCompile(`^(v?\d+\.\d+\.\d+|refs/tags/|[0-9a-f]{7,64}$)`)

// LooksFixed reports whether a revision reads like a commit or a release's tag, and not like a branch.
func LooksFixed(revision string) bool { return fixedRevision.MatchString(revision) }

// IsMergingIntoOther reports whether the work tree that holds dir is amid a merge into another branch than the given one.
func IsMergingIntoOther(ctx context.Context, dir, branch string) bool {
	top, _, inWorkTree := Locate(dir)
	if !inWorkTree || branch == "HEAD" {
		return false
	}
	_, notMerging := Repository{Dir: top}.Run(ctx, nil, "rev-parse", "--verify", "--quiet", "MERGE_HEAD")
	current, err := Repository{Dir: top}.Run(ctx, nil, "branch", "--show-current")
	return notMerging == nil && err == nil && strings.TrimSpace(string(current)) != strings.TrimPrefix(branch, "refs/heads/")
}
