package input

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// ReadLayers returns the first file at name, if there is one, followed by those that it hides in lower data folders.
func (f *Folders) ReadLayers(name string) ([]File, error) {
	if !f.Has(name) {
		return nil, nil
	}
	first, err := f.Read(name)
	if err != nil {
		return nil, err
	}
	files := []File{first}
	for _, r := range f.roots {
		info, err := r.Stat(name)
		if !r.isData || r.display(name) == first.Name || errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, unreadable(r.display(name), err)
		}
		file, err := r.read(name, info)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		f.Record(fmt.Sprintf("%s:%d", r.label(name), len(files)), filetree.Sum(file.Text))
	}
	return files, nil
}

// Layers returns the folders, in the order in which they are searched.
func (f *Folders) Layers() []fs.FS {
	layers := make([]fs.FS, len(f.roots))
	for i, r := range f.roots {
		layers[i] = r.FS()
	}
	return layers
}
