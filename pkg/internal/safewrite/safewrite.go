// Package safewrite replaces files so that a full disk, or a kill, leaves the old ones.
package safewrite

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// File is os.WriteFile in one step. As there, a link is followed, and an existing file keeps its permissions.
func File(name string, data []byte) error {
	old, err := os.Stat(name)
	_, noEntry := os.Lstat(name)
	if (err == nil && !old.Mode().IsRegular()) || (err != nil && noEntry == nil) {
		return os.WriteFile(name, data, 0o644) // a device, a pipe or a link to nothing has nothing to lose
	}
	target := name
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		target = resolved
	}
	if err := replace(target, data, old); err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause // without the temporary file's name
		}
		return Failed(name, err, "nothing was changed")
	}
	return nil
}

func replace(name string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o644)
	if old != nil {
		mode = old.Mode().Perm()
	}
	staged := filepath.Join(filepath.Dir(name), ".aicr-"+rand.Text())
	defer os.RemoveAll(staged)
	if err := os.WriteFile(staged, data, mode); err != nil {
		return err
	}
	if old != nil {
		_ = os.Chmod(staged, mode) // only the umask is undone, and not every file system has modes
	}
	return os.Rename(staged, name)
}

// Failed words an error of writing, and the state in which it left things.
func Failed(name string, err error, state string) error {
	return problem.Advise(fmt.Errorf("writing %s: %w", name, err), "check the path, the disk space and the permissions, then run again; "+state)
}
