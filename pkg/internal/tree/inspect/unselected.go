package inspect

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Unselected returns the topmost folders below the one that the user named that hold YAML of which no Application reads any.
func Unselected(t *model.Tree) []string {
	if t.IsPartial {
		return []string{} // what was not rendered may read any
	}
	used := map[string]bool{}
	use := func(name string) {
		for ; !used[name]; name = path.Dir(name) {
			used[name] = true
		}
	}
	use(t.Checkout.Base)
	claimed := map[string]bool{}
	for _, name := range t.RootFiles {
		use(name)
	}
	for _, unit := range t.Units {
		for _, dir := range unit.Claimed {
			claimed[dir] = true
			use(dir)
		}
		use(unit.File)
		// A release may read a copy of its folder.
		if dir := path.Dir(unit.File); !unit.Spec.IsApplication() && dir != t.Checkout.Base {
			claimed[dir] = true
		}
		for _, name := range unit.Read {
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
		if declared.IsManifest(name) {
			return fs.ErrExist
		}
		return nil
	}), fs.ErrExist)
}
