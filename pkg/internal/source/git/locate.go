package git

import (
	"os"
	"path"
	"path/filepath"
)

// Locate returns the top of the work tree that holds dir, and dir's path from
// there. It starts no process, and dir need not exist.
func Locate(dir string) (top, within string, found bool) {
	top, err := filepath.Abs(dir)
	if err != nil {
		return "", "", false
	}
	for within = "."; ; top = filepath.Dir(top) {
		if resolved, err := filepath.EvalSymlinks(top); err == nil {
			top = resolved
		}
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return top, within, true
		} else if top == filepath.Dir(top) {
			return "", "", false
		}
		within = path.Join(filepath.Base(top), within)
	}
}
