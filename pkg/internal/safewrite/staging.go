package safewrite

import (
	"io/fs"
	"os"
	"path"
)

// StagingDir holds a folder's new files until all are written. They lie too
// deep there for a root Application to take them.
const StagingDir = ".aicr-staging"

const ignoreFile = ".gitignore"

// StartStaging makes StagingDir, and has Git ignore it in case it is left behind.
func StartStaging(root *os.Root) error {
	if err := root.Mkdir(StagingDir, 0o755); err != nil {
		return err
	}
	return root.WriteFile(path.Join(StagingDir, ignoreFile), []byte("*\n"), 0o644)
}

// Staged returns where a file or folder waits to be moved to name.
func Staged(name string) string {
	if name == ignoreFile {
		name += ".staged"
	}
	return path.Join(StagingDir, name)
}

// EndStaging removes StagingDir if it is there, and its .gitignore last.
func EndStaging(root *os.Root) error {
	if info, err := root.Lstat(StagingDir); err == nil && info.IsDir() {
		entries, _ := fs.ReadDir(root.FS(), StagingDir) // a fault shows again below
		for _, entry := range entries {
			if entry.Name() == ignoreFile {
				continue
			}
			if err := root.RemoveAll(path.Join(StagingDir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return root.RemoveAll(StagingDir)
}
