// Package place says what follows from the clone that a bundle is written into:
// its path in the repository, and the names that its neighbours have taken.
package place

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Found is what a clone says of a bundle's path.
type Found struct {
	// Path is set if none was named, and the folder lies in a clone of the repository.
	Path     string
	Warnings []string
}

// Path holds the named path, which may be empty, against where dir lies. With no repo, any
// repository is the bundle's. One that has no remote yet most likely is, which is too little to stop a run.
func Path(ctx context.Context, dir, repo, named string) (Found, error) {
	top, actual, inWorkTree := git.Locate(dir)
	if !inWorkTree || address.IsOCI(repo) || (named != "" && path.Clean(named) == actual) {
		return Found{}, nil
	}
	clone := git.Repository{Dir: top}
	remotes := remotesOf(ctx, clone)
	isOthers := repo != "" && len(remotes) > 0 && !slices.ContainsFunc(remotes, func(url string) bool { return address.SameHostAndPath(url, repo) })
	if isOthers || isScratch(ctx, clone, actual) {
		return Found{}, nil
	}
	message := fmt.Sprintf("the bundle would be read from %s, but in this repository it lies at %s", path.Clean(named), actual)
	remedy := "pass --repo-path " + markup.Shell(actual) + ", or write it to the folder that it is read from"
	switch {
	case named == "":
		return Found{Path: actual}, nil
	case len(remotes) == 0:
		return Found{Warnings: []string{message + "; " + remedy}}, nil
	}
	return Found{}, problem.New(problem.Flag("repo-path"), message, remedy+"; for a trial, use a folder that Git ignores or that lies outside the clone")
}

// remotesOf returns their URLs both as they are written and as insteadOf rules rewrite them, among other words.
func remotesOf(ctx context.Context, clone git.Repository) []string {
	written, _ := clone.Run(ctx, nil, "config", "--get-regexp", `^remote\..*url$`) // it fails if there are none
	if len(written) == 0 {
		return nil
	}
	rewritten, _ := clone.Run(ctx, nil, "remote", "--verbose")
	return strings.Fields(string(written) + string(rewritten))
}

// isScratch reports whether Git ignores a bundle in the folder, so that nothing will read it from there.
func isScratch(ctx context.Context, clone git.Repository, folder string) bool {
	ignored, _ := clone.Ignored(ctx, []string{"./" + path.Join(folder, record.ProvenanceFile)}) // a Git that cannot tell ignores nothing
	return len(ignored) > 0
}

// CheckRootName refuses the default name for the root of a new bundle in dir, if another bundle of
// the clone has it. Applying the new root would replace that one, and prune all its Applications.
func CheckRootName(ctx context.Context, dir, name string) error {
	top, own, inWorkTree := git.Locate(dir)
	if _, err := os.Lstat(filepath.Join(dir, application.RootFile)); err == nil || !inWorkTree {
		return nil //nolint:nilerr // a folder with no root is the very case to check
	}
	clone := git.Repository{Dir: top}
	listing, _ := clone.Run(ctx, nil, "grep", "--cached", "--files-with-matches", "-z", "--extended-regexp", // it fails if nothing matches
		"-e", `^ +name: "?`+regexp.QuoteMeta(name)+`"?[[:space:]]*$`, "--", ":(glob)**/"+application.RootFile)
	roots := strings.FieldsFunc(string(listing), func(r rune) bool { return r == 0 })
	if len(roots) == 0 || slices.Contains(roots, path.Join(own, application.RootFile)) || isScratch(ctx, clone, own) {
		return nil
	}
	return problem.New(problem.Flag("app-name"), fmt.Sprintf("the root would get the name %s, which %s in this repository has too; on one Argo CD it would replace that root and prune its Applications", name, roots[0]),
		"pass --app-name with another name, or with "+name+" if this bundle is for another Argo CD")
}
