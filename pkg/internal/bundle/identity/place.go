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

// Misplaced returns a warning if dir lies in the repository that Argo CD or Flux reads, but not where files say.
// A repository with no remote yet is taken for that one if a path is given, and any is taken for Flux's own.
func Misplaced(ctx context.Context, dir string, files filetree.Tree) []string {
	tool, root := "Argo CD", fromYAML(files[application.RootFile].Data)
	if root.path == "" {
		tool, root = "Flux", fluxHome(files)
	}
	top, actual, inWorkTree := git.Locate(dir)
	if !inWorkTree || root.path == "" || root.path == actual || address.IsOCI(root.repo) {
		return nil
	}
	remotes, err := git.Repository{Dir: top}.Run(ctx, nil, "remote", "-v")
	isRoots := slices.ContainsFunc(strings.Fields(string(remotes)), func(url string) bool { return address.SameHostAndPath(url, root.repo) })
	if isNew := err == nil && len(remotes) == 0 && root.path != "."; !isRoots && !isNew && root.repo != bootstrapped {
		return nil
	}
	return []string{fmt.Sprintf("%s will look for the bundle at %s, but in this repository it is at %s; pass --repo-path %s, or move it",
		tool, root.path, actual, markup.Shell(actual))}
}
