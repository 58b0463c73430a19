package input

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Ignored returns those of the files that Git would leave out of a commit. A link counts
// as what it leads to. Git runs once for each work tree, and not at all outside of one.
func Ignored(ctx context.Context, names []string) (map[string]bool, error) {
	asked := map[string]map[string][]string{} // by work tree and path within it
	tops := map[string]string{}               // by folder
	for _, name := range names {
		resolved := resolve(name)
		dir := filepath.Dir(resolved)
		if _, isKnown := tops[dir]; !isKnown {
			tops[dir], _, _ = git.Locate(dir)
		}
		if top := tops[dir]; top != "" {
			if asked[top] == nil {
				asked[top] = map[string][]string{}
			}
			below, _ := filepath.Rel(top, resolved) // both are absolute
			below = "./" + filepath.ToSlash(below)
			asked[top][below] = append(asked[top][below], name)
		}
	}
	ignored := map[string]bool{}
	for top, byPath := range asked {
		found, err := git.Repository{Dir: top}.Ignored(ctx, slices.Sorted(maps.Keys(byPath)))
		if err != nil {
			return nil, git.Unanswered(top, "which files Git ignores", err)
		}
		for _, path := range found {
			for _, name := range byPath[path] {
				ignored[name] = true
			}
		}
	}
	return ignored, nil
}

// AnyFileIn names a file that Git ignores only if it ignores all YAML in dir.
func AnyFileIn(dir string) string { return filepath.Join(dir, "any-file.yaml") }

// Withhold rewords the problems at a line of a file that private picks, as Ignored does.
func Withhold(ctx context.Context, err error, private func(context.Context, []string) (map[string]bool, error), remedy string) error {
	problems, isBadInput := errors.AsType[problem.List](err)
	if !isBadInput {
		return err
	}
	var files []string
	for _, p := range problems {
		if p.At.Line > 0 {
			files = append(files, p.At.File)
		}
	}
	picked, err := private(ctx, files)
	if err != nil {
		return err
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if p.At.Line > 0 && picked[p.At.File] {
			problems[i].Message, problems[i].Remedy = "has a problem, whose message is withheld since no commit holds this file", remedy
		}
	}
	return problems.Err()
}

// DataFolderOf returns the data folder in which a file lies, given by its File.Name, or "".
func (f *Folders) DataFolderOf(name string) string {
	for _, r := range f.roots {
		if below, err := filepath.Rel(r.Name(), name); r.isData && err == nil && filepath.IsLocal(below) {
			return r.Name()
		}
	}
	return ""
}

// resolve returns the absolute path without links. The file itself need not exist.
func resolve(name string) string {
	absolute, _ := filepath.Abs(name) // without a working directory, no relative input could be read
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	} else if dir := filepath.Dir(absolute); dir != absolute {
		return filepath.Join(resolve(dir), filepath.Base(absolute))
	}
	return absolute
}
