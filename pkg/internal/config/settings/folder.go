package settings

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// Folder returns what the file is about: the bundle that it has written, or else the folder in which it lies.
func (f File) Folder() string {
	if output := f.output(); len(output) > 0 {
		return output[0].Value
	}
	return filepath.Dir(f.Name)
}

func (f File) output() Taken {
	return slices.DeleteFunc(slices.Clone(f.settings), func(s Setting) bool { return s.row.key != bundleOutput })
}

// CheckFolder refuses a folder outside the clone of a committed file.
func (f File) CheckFolder(ctx context.Context) error {
	return f.output().CheckPlaces(ctx, nil, true)
}

// IsAbout reports whether the file's folder is dir, or lies in it.
func (f File) IsAbout(dir string) bool {
	if oci.IsLocation(dir) || oci.IsLocation(f.Folder()) {
		return dir == f.Folder()
	}
	return input.IsBelow(dir, f.Folder())
}

// MakesBundle reports whether the file names a recipe or a site.
func (f File) MakesBundle() bool {
	flags := f.Flags()
	return len(flags["recipe"])+len(flags["site"]) > 0
}

// Find returns the name of the settings file that is about dir, or "". It looks in the working directory, and then in dir and
// the folders of its clone above it. A file that cannot be read counts, since a check must not pass for want of its settings.
func Find(dir string) string {
	candidates := []string{FileName}
	_, within, _ := git.Locate(dir)
	for up := 0; up <= strings.Count(within, "/")+1 && !oci.IsLocation(dir); up++ {
		candidates = append(candidates, filepath.Join(dir, strings.Repeat("../", up), FileName))
	}
	for _, name := range candidates {
		text, err := os.ReadFile(name)
		if err != nil || !looksLikeSettings(text) {
			continue
		}
		if file, err := Load(name, nil); file.IsAbout(dir) || (err != nil && len(file.output()) == 0 && input.IsBelow(filepath.Dir(name), dir)) {
			return name
		}
	}
	return ""
}

// looksLikeSettings tells a settings file, even a broken one, from a manifest or a recipe that has its name.
func looksLikeSettings(text []byte) bool {
	return strings.Contains(string(text), kind) || !regexp.MustCompile(`\bkind"?:|componentRefs`).Match(text)
}
