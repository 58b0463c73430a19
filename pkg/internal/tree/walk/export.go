package walk

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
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
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if text, _ := os.ReadFile(name); !entry.Type().IsRegular() || !bytes.HasPrefix(text, []byte(renderedStart)) {
			return problem.New(problem.Position{File: name}, "was not written by aicr render", "name an empty folder with --output")
		}
	}
	for _, entry := range entries {
		if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return files.WriteTo(dir)
}
