package inspect

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const renderedStart = "---\n# Application: "

// WriteYAML writes the Applications' objects as one stream of documents.
func WriteYAML(out io.Writer, units []*model.Unit) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	for _, unit := range units {
		for _, object := range unit.Objects {
			text, err := object.YAML()
			if err != nil {
				return err
			}
			// Flush reports a failed write.
			_, _ = buffered.WriteString(renderedStart + markup.Printable(unit.Name+", from "+object.File) + "\n")
			_, _ = buffered.Write(text)
		}
	}
	return buffered.Flush()
}

// WriteObjects gives each Application a file in dir. It replaces an earlier
// rendering whole, so that nothing stale stays, and refuses a folder with anything else.
func WriteObjects(dir string, units []*model.Unit) error {
	files := map[string][]*model.Unit{}
	for _, unit := range units {
		if name := unit.Name + ".yaml"; !filepath.IsLocal(name) || filepath.Base(name) != name {
			return naming.CheckApplication(unit.Name)
		} else if len(unit.Objects) > 0 {
			files[name] = append(files[name], unit)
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
		if files[name] == nil {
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

func stage(root *os.Root, files map[string][]*model.Unit) error {
	if err := cmp.Or(safewrite.EndStaging(root), safewrite.StartStaging(root)); err != nil {
		return err
	}
	for name, units := range files {
		file, err := root.OpenFile(safewrite.Staged(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
		if err == nil {
			err = cmp.Or(WriteYAML(file, units), file.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
