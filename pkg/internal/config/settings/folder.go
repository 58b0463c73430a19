package settings

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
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

// IsAbout reports whether the file's folder is dir or lies in it, or is a bundle in which dir lies.
func (f File) IsAbout(dir string) bool { return f.liesIn(dir) || f.Surrounds(dir) }

func (f File) liesIn(dir string) bool {
	if oci.IsLocation(dir) || oci.IsLocation(f.Folder()) {
		return dir == f.Folder()
	}
	return input.IsBelow(dir, f.Folder())
}

// Surrounds reports whether dir is only a part of the file's bundle, such as the folder of one cluster.
func (f File) Surrounds(dir string) bool {
	_, noRecord := os.Lstat(filepath.Join(f.Folder(), record.ProvenanceFile))
	isBundle := len(f.output()) > 0 || (f.MakesBundle() && noRecord == nil)
	return isBundle && !oci.IsLocation(dir) && input.IsBelow(f.Folder(), dir) && !f.liesIn(dir)
}

// MakesBundle reports whether the file names a recipe or a site, or has a bundle composed from its criteria.
func (f File) MakesBundle() bool {
	flags := f.Flags()
	return len(flags["recipe"])+len(flags["site"]) > 0 || (f.Query().IsSet() && len(flags["deployer"])+len(flags["output"]) > 0)
}

// Query is what the file asks of a catalogue.
type Query struct {
	Criteria         criteria.Criteria
	Overlay, Profile string
}

// IsSet reports whether it has a criterion or an overlay.
func (q Query) IsSet() bool { return q.Overlay != "" || q.Criteria != criteria.Criteria{} }

// Query returns that of the section recipe.
func (f File) Query() (q Query) {
	targets := map[string]*string{"overlay": &q.Overlay, "profile": &q.Profile}
	maps.Insert(targets, q.Criteria.Words())
	for _, s := range f.Beside(Recipe, nil) {
		if target := targets[s.Flag()]; target != nil {
			*target = s.Value
		} else if s.Flag() == "nodes" {
			q.Criteria.Nodes, _ = strconv.Atoi(s.Value) // reading has refused anything else
		}
	}
	return q
}

// Find returns the name of the settings file that is about dir, or "". It looks in the working directory, and then in dir and
// the folders of its clone above it. A file that cannot be read counts, since a check must not pass for want of its settings.
// One for which dir is only a part of its bundle comes last.
func Find(dir string) (name string) {
	candidates := []string{FileName}
	_, within, _ := git.Locate(dir)
	for up := 0; up <= strings.Count(within, "/")+1 && !oci.IsLocation(dir); up++ {
		candidates = append(candidates, filepath.Join(dir, strings.Repeat("../", up), FileName))
	}
	for _, candidate := range candidates {
		switch file, isSettings, isBroken := examine(candidate); {
		case !isSettings:
		case file.liesIn(dir), isBroken && len(file.output()) == 0 && input.IsBelow(filepath.Dir(candidate), dir):
			return candidate
		case name == "" && file.Surrounds(dir):
			name = candidate
		}
	}
	return name
}

// Nearest returns the name of the settings file in the working directory or, within its clone, in the nearest folder above, or "".
func Nearest() string {
	top, within, _ := git.Locate(".")
	for dir := "."; ; dir, within = filepath.Join(dir, ".."), path.Dir(within) {
		name := filepath.Join(dir, FileName)
		// If a link has led to the working directory, the shell and the system differ on where .. is.
		if actual := filepath.Join(top, within); dir != "." && (!input.IsBelow(actual, dir) || !input.IsBelow(dir, actual)) {
			name = filepath.Join(actual, FileName)
		}
		if _, isSettings, _ := examine(name); isSettings {
			return name
		} else if path.Clean(within) == "." {
			return ""
		}
	}
}

// examine returns as much as can be read of the settings file at name, if there is one.
func examine(name string) (file File, isSettings, isBroken bool) {
	if _, err := os.Lstat(name); err != nil {
		return File{}, false, false
	}
	read, err := input.Load(name, nil)
	if err != nil {
		return File{Name: name}, true, true
	}
	file, err = parse(name, read.Text)
	return file, err == nil || looksLikeSettings(read.Text), err != nil
}

// looksLikeSettings tells a broken settings file from a manifest or a recipe that has its name.
func looksLikeSettings(text []byte) bool {
	documents, err := yamldoc.Parse("", text, yamldoc.Standard)
	if err != nil {
		return regexp.MustCompile(`kind"?:\s*["']?`+kind).Match(text) || !regexp.MustCompile(`(?m)^(\{.*)?["']?(kind|componentRefs)["']?:`).Match(text)
	}
	return slices.ContainsFunc(documents, func(document yamldoc.Document) bool {
		if found := yamldoc.Scalar(document.Root, "kind"); found != "" {
			_, isSlip := problem.Nearest(found, []string{kind})
			return isSlip
		}
		return yamldoc.Lookup(document.Root, "componentRefs") == nil || yamldoc.Lookup(document.Root, "spec") != nil
	})
}
