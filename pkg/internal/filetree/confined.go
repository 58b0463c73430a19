package filetree

import (
	"io/fs"
	"os"
)

// Confined is the folder at a path, as a file system that follows no link out of it. Anyone may have committed a link there.
type Confined string

// Open implements fs.FS.
func (dir Confined) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	file, err := os.OpenInRoot(string(dir), name)
	if err != nil {
		return nil, err
	}
	return file, nil
}
