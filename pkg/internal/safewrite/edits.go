package safewrite

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Edit is a change to a file that exists.
type Edit struct {
	Name string
	// Old is what the file held when New was worked out.
	Old, New []byte
}

// Edits makes all of the edits or none. A file that no longer holds Old gives a problem.
func Edits(ctx context.Context, edits []Edit) error { return applyEdits(ctx, edits, os.Rename) }

func applyEdits(ctx context.Context, edits []Edit, rename func(from, to string) error) error {
	targets, staged, dirs := make([]string, len(edits)), make([]string, len(edits)), make([]string, len(edits))
	for i, edit := range edits {
		target := Resolve(edit.Name)
		waiting, err := stage(target, edit.New)
		if err != nil {
			return Failed(edit.Name, withoutPath(err), unchanged)
		}
		defer os.RemoveAll(waiting)
		targets[i], staged[i], dirs[i] = target, waiting, filepath.Dir(target)
	}
	// In one order, so that two runs do not wait for each other.
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		unlock, err := Lock(ctx, dir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	for _, edit := range edits {
		if now, err := os.ReadFile(edit.Name); err != nil || !bytes.Equal(now, edit.Old) {
			return Changed(edit.Name)
		}
	}
	for i, edit := range edits {
		if err := rename(staged[i], targets[i]); err != nil {
			return undo(edits[:i], edit.Name, withoutPath(err))
		}
	}
	return nil
}

// undo takes back the edits that were made before the one of name failed.
func undo(made []Edit, name string, cause error) error {
	state := unchanged
	for _, edit := range made {
		if err := replace(Resolve(edit.Name), edit.Old); err != nil {
			cause, state = errors.Join(cause, errors.New(edit.Name+" has been changed, and cannot be put back")), "restore that first"
		}
	}
	return Failed(name, cause, state)
}

// Changed is the problem of a file that someone has changed since this run read it.
func Changed(name string) error {
	return problem.New(problem.Position{File: name}, "was edited while aicr ran", "run again; "+unchanged)
}
