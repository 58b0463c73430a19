// Package safewrite replaces files so that a full disk, or a kill, leaves the old ones.
package safewrite

import (
	"cmp"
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
	if err := replace(Resolve(name), data); err != nil {
		return Failed(name, withoutPath(err), unchanged)
	}
	return nil
}

const unchanged = "nothing was changed"

// Resolve returns the one name of a file, whatever links lead to it.
func Resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(name) {
		// A name that starts with .. counts from where the working directory really is.
		name = filepath.Join(Resolve(here), name)
	}
	return name
}

// withoutPath drops the name of the temporary file.
func withoutPath(err error) error { return cmp.Or(errors.Unwrap(err), err) }

func replace(name string, data []byte) error {
	staged, err := stage(name, data)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	return os.Rename(staged, name)
}

// stage writes data to a new file beside name, with the permissions that name has.
func stage(name string, data []byte) (staged string, err error) {
	mode := fs.FileMode(0o644)
	old, absent := os.Stat(name)
	if absent == nil {
		mode = old.Mode().Perm()
	}
	staged = filepath.Join(filepath.Dir(name), ".aicr-"+rand.Text())
	if err := os.WriteFile(staged, data, mode); err != nil {
		_ = os.Remove(staged) // it may not have been made
		return "", err
	}
	if absent == nil {
		_ = os.Chmod(staged, mode) // only the umask is undone, and not every file system has modes
	}
	return staged, nil
}

// Failed words an error of writing, and the state in which it left things.
func Failed(name string, err error, state string) error {
	return problem.Advise(fmt.Errorf("writing %s: %w", name, err), "check the path, the disk space and the permissions, then run again; "+state)
}
