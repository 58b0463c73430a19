package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

var errLinkLeaves = errors.New("its link leaves the repository")

// follow returns the path that name comes to among the entries that modeOf knows.
// It follows links, but not one at the end of name unless told to. It does not enter an absent submodule.
func follow(name string, followLast bool, absent map[string]SubmoduleError, modeOf func(string) (fs.FileMode, bool), readLink func(string) (string, error)) (string, error) {
	const maxLinks = 40
	if submodule, isAbsent := absent[name]; isAbsent {
		return "", submodule
	} else if mode, found := modeOf(name); found && (mode != fs.ModeSymlink || !followLast) {
		return name, nil
	}
	at, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		mode, found := modeOf(next)
		if rest = rest[1:]; links > 0 && !fs.ValidPath(next) {
			return "", errLinkLeaves
		} else if submodule, isAbsent := absent[next]; isAbsent {
			return "", submodule
		} else if !found || links > maxLinks || !fs.ValidPath(name) {
			return "", fs.ErrNotExist
		} else if mode != fs.ModeSymlink || (len(rest) == 0 && !followLast) {
			at = next
			continue
		}
		target, err := readLink(next)
		if err != nil {
			return "", err
		} else if path.IsAbs(target) || filepath.IsAbs(target) {
			return "", errLinkLeaves
		}
		rest, links = append(strings.Split(filepath.ToSlash(target), "/"), rest...), links+1
	}
	return at, nil
}

// CheckLinks refuses a path from the command line that goes through a committed link to what
// its commit does not hold. The user chose the path, but a branch chose where that leads.
func CheckLinks(ctx context.Context, name string) error {
	for link := filepath.Clean(name); link != filepath.Dir(link); link = filepath.Dir(link) {
		if info, err := os.Lstat(link); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if out, _ := (Repository{Dir: filepath.Dir(link)}).Run(ctx, nil, "ls-files", "--", ":(literal)"+filepath.Base(link)); len(out) == 0 {
			continue // the link is the user's own
		}
		tree, err := OpenWorkTree(ctx, filepath.Dir(link))
		if err != nil {
			return err
		}
		_, err = tree.Stat(path.Join(tree.Within, filepath.Base(link)))
		if err := errors.Join(err, tree.Close()); err != nil {
			return problem.New(problem.Position{File: link}, "is a committed link to something that is not in the repository", "if you trust what it leads to, name that instead")
		}
	}
	return nil
}
