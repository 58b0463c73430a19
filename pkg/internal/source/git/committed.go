package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Unanswered is the error for a question about the work tree at top on which a guard depends, and that Git has not answered.
func Unanswered(top, question string, err error) error {
	return problem.New(problem.Position{File: top}, "cannot tell "+question+": "+err.Error(), "see that git is installed, and that git status works there")
}

// Committed returns the file at name as a commit has it. The error is fs.ErrNotExist if
// it lacks that, outside a work tree, and before the first commit.
func Committed(ctx context.Context, commit, name string) ([]byte, error) {
	top, within, inWorkTree := Locate(name)
	if !inWorkTree {
		return nil, fs.ErrNotExist
	}
	out, err := Repository{Dir: top}.Run(ctx, strings.NewReader(commit+":"+within+"\n"), "cat-file", "--batch=%(objecttype)")
	if strings.ContainsAny(within, "\r\n") {
		err = errors.New("a name holds a line break")
	}
	if err != nil {
		return nil, Unanswered(top, "which files are committed", err)
	}
	data, isFile := bytes.CutPrefix(out, []byte("blob\n"))
	if !isFile {
		return nil, fs.ErrNotExist
	}
	return bytes.TrimSuffix(data, []byte("\n")), nil
}

// MayBeCommitted is false only if HEAD is known to lack the file at name.
func MayBeCommitted(ctx context.Context, name string) bool {
	_, err := Committed(ctx, "HEAD", name)
	return !errors.Is(err, fs.ErrNotExist)
}

// OpenCommitted returns a folder of a work tree as a commit has it. The caller must call done.
func OpenCommitted(ctx context.Context, commit, dir string) (files fs.FS, done func(), err error) {
	top, within, _ := Locate(dir)
	snapshot, err := Repository{Dir: top}.Snapshot(ctx, commit)
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s as it is committed: %w", dir, err)
	}
	files, _ = fs.Sub(snapshot, within)                // the path is valid
	return files, func() { _ = snapshot.Close() }, nil // it only reads
}

// LastChange returns the commit that last changed the file at name, or "". It is
// the first if it has no parent, and so in a shallow clone stands for all before it.
func LastChange(ctx context.Context, name string) (commit string, isFirst bool) {
	top, within, inWorkTree := Locate(name)
	if !inWorkTree {
		return "", false
	}
	out, _ := Repository{Dir: top}.Run(ctx, nil, "rev-list", "--max-count=1", "--parents", "HEAD", "--", ":(literal)"+within) // it fails before the first commit
	commit, _, hasParent := strings.Cut(strings.TrimSpace(string(out)), " ")
	return commit, !hasParent
}
