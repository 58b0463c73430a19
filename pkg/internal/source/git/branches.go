package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Origin is where a deployer reads a folder of a clone from. URL and Branch are empty if the clone does not tell.
type Origin struct{ URL, Branch, Path string }

// OriginOf goes by the clone's origin, or its only remote, and that remote's default branch or else the current one.
// It takes a folder outside a clone for the top of one. The URL holds no password or token, as that of a CI checkout may.
func OriginOf(ctx context.Context, dir string) Origin {
	top, within, inWorkTree := Locate(dir)
	if !inWorkTree {
		return Origin{}
	}
	r, remote := Repository{Dir: top}, "origin"
	if remotes := strings.Fields(r.ask(ctx, "remote")); len(remotes) == 1 {
		remote = remotes[0]
	}
	url := address.Redact(r.ask(ctx, "config", "remote."+remote+".url"))
	if address.CheckGit(url) != nil {
		url = ""
	}
	branch := strings.TrimPrefix(r.ask(ctx, "symbolic-ref", "--short", "refs/remotes/"+remote+"/HEAD"), remote+"/")
	return Origin{url, cmp.Or(branch, r.ask(ctx, "branch", "--show-current")), within}
}

// ask takes a failure for no answer.
func (r Repository) ask(ctx context.Context, args ...string) string {
	out, _ := r.Run(ctx, nil, args...)
	return strings.TrimSpace(string(out))
}

// CheckUsualBranch refuses main or master if the clone shows that its origin, which is at url, has another branch in that one's place.
// A clone that fetches only some branches shows nothing. Its error is a problem without a position.
func (r Repository) CheckUsualBranch(ctx context.Context, url, revision string) error {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	other := map[string]string{"main": "master", "master": "main"}[branch]
	if other == "" || r.HasBranch(ctx, branch) || !address.SameHostAndPath(url, r.ask(ctx, "config", "remote.origin.url")) ||
		!strings.Contains(r.ask(ctx, "config", "--get-all", "remote.origin.fetch"), "refs/heads/*") {
		return nil
	}
	if r.ask(ctx, "show-ref", "--verify", "refs/remotes/origin/"+other) == "" {
		other = strings.TrimPrefix(r.ask(ctx, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "origin/")
	}
	if other == "" || other == branch {
		return nil
	}
	return problem.New(problem.Position{}, fmt.Sprintf("follows the branch %s, which the clone does not have; its origin has %s", branch, other),
		fmt.Sprintf("push %s, or follow %s, with --revision for aicr bundle", branch, other))
}
