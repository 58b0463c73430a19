package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Misplaced returns a warning if dir lies in the repository of its home, but elsewhere.
// A repository with no remote yet is taken for that one if a path is given.
func Misplaced(ctx context.Context, dir string, home deploy.Home) []string {
	top, actual, inWorkTree := git.Locate(dir)
	if !inWorkTree || home.Path == "" || home.Path == actual || address.IsOCI(home.Repo) {
		return nil
	}
	remotes, err := git.Repository{Dir: top}.Run(ctx, nil, "remote", "-v")
	isHomes := home.Repo == "" || slices.ContainsFunc(strings.Fields(string(remotes)), func(url string) bool { return address.SameHostAndPath(url, home.Repo) })
	if isNew := err == nil && len(remotes) == 0 && home.Path != "."; !isHomes && !isNew {
		return nil
	}
	return []string{fmt.Sprintf("%s will look for the bundle at %s, but in this repository it is at %s; pass --repo-path %s, or move it",
		home.Tool, home.Path, actual, markup.Shell(actual))}
}
