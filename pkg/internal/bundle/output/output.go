// Package output writes a bundle into a folder and loses nothing. It replaces
// and removes only files that it wrote itself. However a run ends, the folder
// holds the old bundle, the new one, or a journal from which the next run
// finishes the job.
package output

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Options say how to treat what is in the folder.
type Options struct {
	// Force replaces hand edits and strangers' files that are in the way.
	Force bool
	// Check only finds out what would change.
	Check bool
	// IfAbsent lists files that are left out where the user has a file of that name.
	IfAbsent []string
	// Untouched, if set, selects files of an earlier run that stay, and stay listed.
	Untouched func(name string) bool
	// Disowned, if set, selects files of an earlier run that stay, as the user's own.
	Disowned func(name string) bool
	// Superseded lists files that must not stay even though they are not ours.
	Superseded []string

	// aroundStep lets tests fail or stop a run at each step of writing.
	aroundStep func(do func() error) error
}

// Changes lists the files that a run wrote and removed, or would.
type Changes struct {
	Written, Removed []string
	// Stranded lists the folders that are no longer generated, and stay for the user's files in them.
	Stranded []string
	// Digest is that of the artifact, if the bundle is one.
	Digest string
}

// Write makes dir hold files and their checksums.txt.
func Write(ctx context.Context, dir string, files filetree.Tree, options Options) (Changes, error) {
	dir = filepath.Clean(dir)
	switch info, err := os.Lstat(dir); {
	case err == nil && !info.IsDir():
		return Changes{}, problem.New(problem.Position{File: dir}, "is a file or a link, not a folder", "name a real folder with --output")
	case err != nil && options.Check:
		return Changes{Written: append(files.Paths(), record.ChecksumsFile)}, nil
	case err != nil:
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return Changes{}, problem.Advise(err, "name a folder that you may write to with --output")
		}
	}
	unlock, err := safewrite.Lock(ctx, dir)
	if err != nil {
		return Changes{}, err
	}
	defer unlock()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Changes{}, err
	}
	defer root.Close()

	p, err := newPlan(root, files, options)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{Written: p.write, Removed: p.remove}
	if p.kindOf(safewrite.StagingDir) != absent {
		changes.Removed = append(slices.Clip(changes.Removed), safewrite.StagingDir)
	}
	if options.Check {
		if p.journal != nil {
			changes.Removed = append(changes.Removed, record.JournalFile)
		}
		return changes, nil
	}
	refusals := p.blocked
	if !options.Force {
		refusals = slices.Concat(p.conflicts, p.blocked)
	}
	if err := refusals.Err(); err != nil {
		return Changes{}, err
	}
	err = p.apply(ctx)
	changes.Stranded = p.stranded()
	return changes, err
}
