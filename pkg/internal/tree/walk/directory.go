package walk

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/gobwas/glob"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

type directoryOptions struct {
	Recurse          bool
	Include, Exclude string
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
}

// Matcher compiles one of Argo CD's globs, in which * crosses all but the
// given separators. One that does not compile matches nothing.
func Matcher(pattern string, separators ...rune) func(string) bool {
	compiled, err := glob.Compile(pattern, separators...)
	return func(text string) bool { return err == nil && compiled.Match(text) }
}

func (r *renderer) directory(source Source, at folder) ([]Object, error) {
	var options directoryOptions
	if source.Directory != nil {
		options = *source.Directory
	}
	included, excluded := Matcher(options.Include), Matcher(options.Exclude)
	var objects []Object
	err := fs.WalkDir(at.fsys, at.dir, func(name string, entry fs.DirEntry, err error) error {
		relative, _ := below(at.dir, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != at.dir && (!options.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !isManifestName(name) || (options.Exclude != "" && excluded(relative)) || (options.Include != "" && !included(relative)):
			return nil
		}
		found, err := r.readManifests(at, name)
		r.record(err)
		if at.inCheckout && err == nil {
			r.Taken = append(r.Taken, TakenFile{Path: name, Relative: relative, Source: source, Objects: found})
		}
		objects = append(objects, found...)
		return nil
	})
	return objects, err
}

func (r *renderer) readManifests(at folder, name string) ([]Object, error) {
	data, err := r.read(at, name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrBadPath, err)
	case path.Ext(name) == ".jsonnet":
		return nil, notCheckedError("the Jsonnet in " + name)
	case bytes.Contains(data, []byte(application.SkipFileMarker)):
		return nil, nil
	}
	var parsed []manifest.Object
	text, err := yamldoc.Text(r.checkout.Display(name), data)
	if err == nil {
		parsed, err = manifest.ParseLeniently(r.checkout.Display(name), text)
	}
	// Argo CD passes over a file that has no kind, unless it looks like a manifest all the same.
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	if err == nil || len(parsed) > 0 || bytes.HasPrefix(data, []byte("kind:")) || has("\nkind:") || (has("apiVersion:") && has("kind:") && has("metadata:")) {
		return from(parsed, name, at), err
	}
	if has("apiVersion:") && has("metadata:") {
		r.Skipped = append(r.Skipped, name)
	}
	return nil, nil
}

func from(parsed []manifest.Object, file string, at folder) []Object {
	objects := make([]Object, len(parsed))
	for i, object := range parsed {
		objects[i] = Object{Object: object, File: file, InCheckout: at.inCheckout}
	}
	return objects
}
