package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Misplaced returns a warning if dir lies in the root's repository, but not where the root in files reads.
// A repository with no remote yet is taken for the root's if a path is given.
func Misplaced(ctx context.Context, dir string, files filetree.Tree) []string {
	root := fromYAML(files[application.RootFile].Data)
	top, actual, inWorkTree := git.Locate(dir)
	if !inWorkTree || root.path == "" || root.path == actual || address.IsOCI(root.repo) {
		return nil
	}
	remotes, err := git.Repository{Dir: top}.Run(ctx, nil, "remote", "-v")
	isRoots := slices.ContainsFunc(strings.Fields(string(remotes)), func(url string) bool { return address.SameHostAndPath(url, root.repo) })
	if isNew := err == nil && len(remotes) == 0 && root.path != "."; !isRoots && !isNew {
		return nil
	}
	return []string{fmt.Sprintf("Argo CD will look for the bundle at %s, but in this repository it is at %s; pass --repo-path %s, or move it",
		root.path, actual, markup.Shell(actual))}
}
