package walk

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
)

const renderedStart = "---\n# Application: "

// YAML returns the Application's objects as one stream of documents.
func (a *App) YAML() ([]byte, error) {
	var out bytes.Buffer
	for _, object := range a.Objects {
		text, err := object.YAML()
		if err != nil {
			return nil, err
		}
		out.WriteString(renderedStart + markup.Printable(a.Name+", from "+object.File) + "\n")
		out.Write(text)
	}
	return out.Bytes(), nil
}

// WriteObjects gives each Application a file in dir. It replaces an earlier
// rendering whole, so that nothing stale stays, and refuses a folder with anything else.
func WriteObjects(dir string, apps []*App) error {
	files := filetree.Tree{}
	for _, app := range apps {
		text, err := app.YAML()
		if err != nil {
			return err
		}
		if name := app.Name + ".yaml"; !filepath.IsLocal(name) || filepath.Base(name) != name {
			return naming.CheckApplication(app.Name)
		} else if len(text) > 0 {
			files[name] = filetree.File{Data: slices.Concat(files[name].Data, text)}
		}
	}
	// The objects may include Secrets.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	earlier, err := earlierRendering(root)
	if err != nil {
		return err
	}
	if err := stage(root, files); err != nil {
		return safewrite.Failed(dir, errors.Join(err, safewrite.EndStaging(root)), "nothing was changed")
	}
	var errs []error
	for _, name := range earlier {
		if !files.Has(name) {
			errs = append(errs, root.Remove(name))
		}
	}
	for name := range files {
		errs = append(errs, root.Rename(safewrite.Staged(name), name))
	}
	return errors.Join(append(errs, safewrite.EndStaging(root))...)
}

func earlierRendering(root *os.Root) (names []string, err error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.Name() == safewrite.StagingDir {
			continue
		}
		var text []byte
		if entry.Type().IsRegular() {
			text, _ = root.ReadFile(entry.Name()) // what cannot be read is not ours
		}
		if !bytes.HasPrefix(text, []byte(renderedStart)) {
			return nil, problem.New(problem.Position{File: filepath.Join(root.Name(), entry.Name())}, "was not written by aicr render", "name an empty folder with --output")
		}
		names = append(names, entry.Name())
	}
	return names, err
}

func stage(root *os.Root, files filetree.Tree) error {
	if err := cmp.Or(safewrite.EndStaging(root), safewrite.StartStaging(root)); err != nil {
		return err
	}
	for name, file := range files {
		if err := root.WriteFile(safewrite.Staged(name), file.Data, file.Mode()); err != nil {
			return err
		}
	}
	return nil
}
