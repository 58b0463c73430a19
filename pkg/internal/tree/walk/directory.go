package walk

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/gobwas/glob"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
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

// directoryInput is the files that a directory source selects.
type directoryInput struct {
	source Source
	at     folder
	files  []selectedFile
}

type selectedFile struct {
	// name is from the top of the repository, and shown is as the user knows it.
	name, shown string
	data        []byte
}

func (r *resolver) directory(source Source, at folder) directoryInput {
	var options directoryOptions
	if source.Directory != nil {
		options = *source.Directory
	}
	included, excluded := Matcher(options.Include), Matcher(options.Exclude)
	input := directoryInput{source: source, at: at}
	var amount yamldoc.Amount
	r.record(fs.WalkDir(at.fsys, at.dir, func(name string, entry fs.DirEntry, err error) error {
		relative, _ := below(at.dir, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != at.dir && (!options.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !isManifestName(name) || (options.Exclude != "" && excluded(relative)) || (options.Include != "" && !included(relative)):
			return nil
		}
		data, err := r.read(at, name)
		switch {
		case problem.Is(err):
			r.record(err)
		case err != nil:
			r.record(fmt.Errorf("%w: %w", ErrBadPath, err))
		default:
			if err := amount.Add(data); err != nil {
				input.files = nil
				return err
			}
			input.files = append(input.files, selectedFile{name: name, shown: r.checkout.Display(name), data: data})
		}
		return nil
	}))
	return input
}

func (d directoryInput) render(context.Context, *Walker) (out Rendering) {
	for _, file := range d.files {
		parsed, isSkipped, err := file.manifests(d.at)
		out.record(err)
		objects := from(parsed, file.name, d.at)
		if relative, _ := below(d.at.dir, file.name); d.at.inCheckout && err == nil {
			out.Taken = append(out.Taken, TakenFile{Path: file.name, Relative: relative, Source: d.source, Objects: objects})
		}
		if out.Objects = append(out.Objects, objects...); isSkipped {
			out.Skipped = append(out.Skipped, file.name)
		}
	}
	return out
}

// manifests also reports whether Argo CD passes over the file, though it seems meant as a manifest.
func (f selectedFile) manifests(at folder) (parsed []manifest.Object, isSkipped bool, err error) {
	switch {
	case path.Ext(f.name) == ".jsonnet":
		return nil, false, notCheckedError("the Jsonnet in " + f.name)
	case bytes.Contains(f.data, []byte(application.SkipFileMarker)):
		return nil, false, nil
	}
	text, err := yamldoc.Text(f.shown, f.data)
	if err == nil {
		parsed, err = manifest.ParseLeniently(f.shown, text)
	}
	if at.inCheckout && bytes.Contains(text, []byte("apiVersion")) {
		if unseen := yamldoc.CheckInvisible(f.shown, text); unseen != nil {
			return parsed, false, unseen
		}
	}
	// Argo CD passes over a file that has no kind, unless it looks like a manifest all the same.
	has := func(text string) bool { return bytes.Contains(f.data, []byte(text)) }
	if err == nil || len(parsed) > 0 || bytes.HasPrefix(f.data, []byte("kind:")) || has("\nkind:") || (has("apiVersion:") && has("kind:") && has("metadata:")) {
		return parsed, false, err
	}
	return nil, has("apiVersion:") && has("metadata:"), nil
}

func from(parsed []manifest.Object, file string, at folder) []Object {
	objects := make([]Object, len(parsed))
	for i, object := range parsed {
		objects[i] = Object{Object: object, File: file, InCheckout: at.inCheckout}
	}
	return objects
}
