package git

import (
	"context"
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// CheckUsualBranch refuses main or master if the clone shows that its origin, which is at url, has another branch in that one's place.
// A clone that fetches only some branches shows nothing. Its error is a problem without a position.
func (r Repository) CheckUsualBranch(ctx context.Context, url, revision string) error {
	ask := func(args ...string) string {
		out, _ := r.Run(ctx, nil, args...) // a failure is no answer
		return strings.TrimSpace(string(out))
	}
	branch := strings.TrimPrefix(revision, "refs/heads/")
	other := map[string]string{"main": "master", "master": "main"}[branch]
	if other == "" || r.HasBranch(ctx, branch) || !address.SameHostAndPath(url, ask("config", "remote.origin.url")) ||
		!strings.Contains(ask("config", "--get-all", "remote.origin.fetch"), "refs/heads/*") {
		return nil
	}
	if ask("show-ref", "--verify", "refs/remotes/origin/"+other) == "" {
		other = strings.TrimPrefix(ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "origin/")
	}
	if other == "" || other == branch {
		return nil
	}
	return problem.New(problem.Position{}, fmt.Sprintf("follows the branch %s, but the clone has none, and its origin has %s", branch, other),
		fmt.Sprintf("push %s, or follow %s, with --revision for aicr bundle", branch, other))
}
