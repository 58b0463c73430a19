package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// checkFiles holds the work tree against checksums.txt, and against what Git would commit.
func (v *verifier) checkFiles(ctx context.Context) {
	const regenerate = "run aicr bundle again"
	checkout := v.tree.Checkout
	// A file's finding goes to the Application that is defined beside it or reads it.
	users := map[string]*walk.App{}
	for _, app := range v.tree.Apps {
		for _, name := range app.Read {
			users[name] = app
		}
	}
	for _, app := range v.tree.Apps {
		users[path.Dir(app.Definition.File)+"/"] = app
	}
	report := func(rule, name, message, remedy string) {
		app := users[name]
		for dir := name; app == nil && dir != "."; {
			dir = path.Dir(dir)
			app = users[dir+"/"]
		}
		v.report(Error, rule, cmp.Or(app, v.tree.Apps[0]), name, message, remedy)
	}

	needed := maps.Clone(users)
	for _, bundle := range checkout.Bundles {
		if journal := path.Join(bundle.Path, record.JournalFile); checkout.IsOnDisk(journal) {
			report("half-written", journal, "a run of aicr bundle was cut off", regenerate)
		} else if staging := path.Join(bundle.Path, safewrite.StagingDir); checkout.IsOnDisk(staging) {
			report("half-written", staging, "a run of aicr bundle was cut off before it replaced anything, and left this folder", regenerate)
		}
		if bundle.Err != nil {
			report("file-changed", path.Join(bundle.Path, record.ChecksumsFile), "the record cannot be used: "+bundle.Err.Error(), "restore it from Git")
		}
		needed[path.Join(bundle.Path, record.ChecksumsFile)] = nil
		for _, relative := range slices.Sorted(maps.Keys(bundle.Checksums)) {
			name := path.Join(bundle.Path, relative)
			needed[name] = nil
			if data, err := fs.ReadFile(checkout.FS, name); errors.Is(err, git.ErrIgnored) {
				continue
			} else if err != nil {
				report("file-missing", name, "checksums.txt lists it, but it is not there", regenerate)
			} else if !bundle.Checksums.Matches(relative, data) {
				report("file-changed", name, "it differs from checksums.txt", "make the change in the inputs, and "+regenerate+" with --force")
			}
		}
	}
	repository := git.Repository{Dir: checkout.Dir}
	if top, ok := repository.TopLevel(ctx); ok {
		for _, name := range v.ignored(ctx, repository, slices.Sorted(maps.Keys(needed))) {
			message := "Git ignores it, so Argo CD will not see it"
			if name == checkout.Base {
				message = "Git ignores the whole folder " + checkout.Dir + ", so Argo CD will not see it"
			}
			report("file-ignored", name, message, "git check-ignore -v shows the rule; change it")
		}
		v.checkPlace(ctx, repository, top)
	}
}

func (v *verifier) ignored(ctx context.Context, repository git.Repository, names []string) []string {
	checkout := v.tree.Checkout
	var relative []string
	for _, name := range names {
		if shown := checkout.Display(name); !strings.HasSuffix(name, "/") && path.Join(checkout.Base, shown) == name {
			relative = append(relative, "./"+shown)
		}
	}
	ignored, err := repository.Ignored(ctx, relative)
	if err != nil {
		v.report(Warning, notChecked, v.tree.Apps[0], "", "not checked: whether Git ignores files: "+err.Error(), "run aicr verify where the bundle is committed")
	}
	if len(ignored) > 1 && len(ignored) == len(relative) {
		return []string{checkout.Base}
	}
	for i, name := range ignored {
		ignored[i] = path.Join(checkout.Base, name)
	}
	return ignored
}

func (v *verifier) isRootsRepository(ctx context.Context, repository git.Repository) bool {
	remotes, _ := repository.Run(ctx, nil, "remote", "-v") // no answer is no remote
	return slices.ContainsFunc(strings.Fields(string(remotes)), v.tree.Checkout.IsOwn)
}

// checkPlace finds a bundle that is in the root's repository, but not at the root's path.
func (v *verifier) checkPlace(ctx context.Context, repository git.Repository, top string) {
	checkout := v.tree.Checkout
	prefix, err := repository.Run(ctx, nil, "rev-parse", "--show-prefix")
	actual := path.Clean(strings.TrimSuffix(string(prefix), "\n"))
	if err == nil && len(checkout.Bundles) > 0 && actual != checkout.Base && v.isRootsRepository(ctx, repository) {
		v.report(Error, "bad-path", v.tree.Apps[0], "", "the root reads "+checkout.Base+", but in "+filepath.Base(top)+" the bundle is at "+actual,
			"run aicr bundle with --repo-path "+actual+", or move the bundle")
	}
}
