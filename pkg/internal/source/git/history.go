package git

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Step is a commit and its first parent. Parent is empty for the commit with which the repository began.
type Step struct{ Commit, Parent string }

// StepsThatTouch returns, newest first, the commits up to revision that add or remove a line with text.
// It follows first parents, as a deployed branch did. It fetches nothing, and ends where a shallow or partial clone does.
func (r Repository) StepsThatTouch(ctx context.Context, revision, text string) (steps []Step) {
	r.Env = append(slices.Clip(r.Env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	out, _ := r.Run(ctx, nil, "log", "--first-parent", "-m", "--root", "--no-patch", "--no-follow", "--no-renames", "--no-textconv", "--no-show-signature",
		"--format=%H %P", "-G"+regexp.QuoteMeta(text), "--end-of-options", revision, "--") // what it gave before it failed is of use
	for line := range strings.Lines(string(out)) {
		if commits := strings.Fields(line); len(commits) > 1 {
			steps = append(steps, Step{Commit: commits[0], Parent: commits[1]})
		} else if len(commits) == 1 && !r.isShallow(ctx) {
			steps = append(steps, Step{Commit: commits[0]})
		}
	}
	return steps
}

func (r Repository) isShallow(ctx context.Context) bool {
	out, _ := r.Run(ctx, nil, "rev-parse", "--is-shallow-repository") // without an answer it may be
	return strings.TrimSpace(string(out)) != "false"
}

// IsEmpty is true before the first commit.
func (r Repository) IsEmpty(ctx context.Context) bool {
	out, err := r.Run(ctx, nil, "rev-list", "--all", "--max-count=1")
	return err == nil && len(out) == 0
}

// HasBranch reports whether a revision names a branch of the clone or of its origin.
func (r Repository) HasBranch(ctx context.Context, revision string) bool {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	return slices.ContainsFunc([]string{"refs/heads/", "refs/remotes/origin/"}, func(prefix string) bool {
		_, err := r.Run(ctx, nil, "show-ref", "--verify", "--quiet", prefix+branch)
		return err == nil
	})
}
