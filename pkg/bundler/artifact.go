package bundler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// publish makes the bundle in a folder that holds the one pushed before, so
// that pins and warnings work as they do in Git, and pushes that folder.
func publish(ctx context.Context, options Options) (*Result, error) {
	at, err := oci.ParseLocation(options.OutputDir)
	if err != nil {
		return nil, problem.At(problem.Flag("output"), err)
	}
	fetcher := fetch.New(options.Fetch)
	defer fetcher.Close()
	if err := badInput(fetch.Check(options.Fetch), options.aimAt(at)); err != nil {
		return nil, err
	}
	held, earlier, err := oci.Earlier(ctx, fetcher.Registries(), at)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", at, err)
	}
	dir, err := oci.TempFolder(earlier)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	isCheck := options.Check
	options.OutputDir, options.Check = dir, false
	result, err := bundle(ctx, options, true)
	if err != nil {
		return nil, rename(err, dir, strings.TrimSuffix(at.String(), ":"+at.Tag))
	}
	// A layout's tag is no more than a label on the disk.
	if revision := options.ArgoCD.Revision; at.Layout == "" && revision != at.Tag {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the Applications read the tag %s, and this bundle goes to %s; leave out --revision, unless you will tag it so too", revision, at.Tag))
	}
	artifact, err := oci.PackFolder(dir)
	if err != nil {
		return nil, err
	}
	result.Digest = artifact.Digest
	if held == "" || (held != artifact.Digest && len(result.Written)+len(result.Removed) == 0) {
		result.Written, result.Removed = artifact.Files.Paths(), nil
	}
	switch {
	case isCheck || held == artifact.Digest:
		return result, nil
	case held != "" && !options.Force:
		return nil, problem.New(problem.Flag("output"), fmt.Sprintf("%s holds other bytes\n  there: %s\n  new:   %s", at, held, artifact.Digest),
			"push to a new tag, or pass --force to move this one, which each Argo CD that follows it will then deploy")
	}
	if err := oci.Push(ctx, fetcher.Registries(), at, artifact); err != nil {
		return nil, fmt.Errorf("writing %s: %w", at, err)
	}
	return result, nil
}

// rename has the problems in err call a folder by the name that the user knows.
func rename(err error, folder, name string) error {
	problems, isBadInput := errors.AsType[problem.List](err)
	if !isBadInput {
		return err
	}
	for i, p := range problems {
		if rest, isWithin := strings.CutPrefix(p.At.File, folder); isWithin {
			problems[i].At.File = name + rest
		}
	}
	return problems
}

// aimAt has the Applications read the artifact, unless the user says that Argo CD will find it elsewhere.
func (o *Options) aimAt(at oci.Location) error {
	var problems problem.List
	settings := &o.ArgoCD
	switch {
	case at.Digest != "":
		problems.Add(problem.Flag("output"), "a digest follows from the bundle, and cannot be chosen", "give a tag")
	case settings.Repo == "" && at.Layout != "":
		problems.Add(problem.Flag("repo"), "the Applications must name the registry that the layout will be pushed to", "pass --repo oci://HOST/REPO")
	case settings.Repo != "" && !address.IsOCI(settings.Repo):
		problems.Add(problem.Flag("repo"), "a bundle in a registry is not read from Git", "give the oci://HOST/REPO at which Argo CD will find it")
	case at.Layout == "" && o.Fetch.Offline:
		problems.Add(problem.Flag("offline"), "forbids pushing to a registry", "leave it out, or write to oci-layout:PATH")
	}
	if settings.RepoPath != "" && settings.RepoPath != "." {
		problems.Add(problem.Flag("repo-path"), "a bundle lies at the top of its artifact", "leave it out")
	}
	settings.Repo, settings.Revision, settings.RepoPath = cmp.Or(settings.Repo, address.OCIScheme+at.Repository), cmp.Or(settings.Revision, at.Tag), "."
	o.Deployer = cmp.Or(o.Deployer, "argocd")
	return problems.Err()
}
