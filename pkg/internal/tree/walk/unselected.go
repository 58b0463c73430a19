package walk

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// Unselected returns the topmost folders below Dir that hold YAML of which no Application reads any.
func (t *Tree) Unselected() []string {
	used := map[string]bool{}
	use := func(name string) {
		for ; !used[name]; name = path.Dir(name) {
			used[name] = true
		}
	}
	use(t.Checkout.Base)
	claimed := map[string]bool{}
	for _, name := range t.seedFiles {
		use(name)
	}
	for _, app := range t.Apps {
		for _, dir := range app.claimed {
			claimed[dir] = true
			use(dir)
		}
		use(app.Definition.File)
		for _, name := range app.Read {
			use(name)
		}
	}
	unselected := []string{}
	_ = fs.WalkDir(t.Checkout.FS, t.Checkout.Base, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case claimed[name]:
		case err != nil || !entry.IsDir() || used[name]:
			return nil //nolint:nilerr // what cannot be listed has nothing to show
		case !strings.HasPrefix(entry.Name(), ".") && holdsYAML(t.Checkout.FS, name):
			unselected = append(unselected, t.Checkout.Display(name))
		}
		return fs.SkipDir
	})
	return unselected
}

func holdsYAML(fsys fs.FS, dir string) bool {
	return errors.Is(fs.WalkDir(fsys, dir, func(name string, _ fs.DirEntry, _ error) error {
		if isManifestName(name) {
			return fs.ErrExist
		}
		return nil
	}), fs.ErrExist)
}
