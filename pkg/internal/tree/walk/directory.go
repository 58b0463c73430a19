package walk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

type directoryOptions struct {
	Recurse          bool
	Include, Exclude string
	Jsonnet          struct {
		ExtVars, TLAs []jsonnet.Variable
		Libs          []string
	}
}

// maxDirectorySize is the repo-server's default for the manifests of one directory source.
const maxDirectorySize = 10_000_000

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
}

// directoryInput is the files that a directory source selects.
type directoryInput struct {
	source Source
	at     folder
	files  []selectedFile
	// program has the settings for the Jsonnet among the files.
	program jsonnet.Program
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
	included, excluded := application.Matcher(options.Include), application.Matcher(options.Exclude)
	input := directoryInput{source: source, at: at, program: r.program(source, at, options)}
	selects := func(name string) bool {
		relative, _ := below(at.dir, name)
		return isManifestName(name) && (options.Exclude == "" || !excluded(relative)) && (options.Include == "" || included(relative))
	}
	r.noteIgnored(at, options.Recurse, selects)
	size := 0
	r.record(fs.WalkDir(at.fsys, at.dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != at.dir && (!options.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !selects(name):
			return nil
		}
		data, err := r.read(at, name)
		switch _, isUnchecked := whyNotChecked(err); {
		case isUnchecked || problem.Is(err):
			r.record(err)
		case err != nil:
			r.record(fmt.Errorf("%w: %w", ErrBadPath, err))
		default:
			if path.Ext(name) != ".jsonnet" {
				size += len(data)
			}
			if size > maxDirectorySize {
				input.files = nil
				return problem.Advise(errors.New("its manifests are past Argo CD's limit of 10 MB for a directory source"),
					"split the folder, or add a kustomization; ignore this if reposerver.max.combined.directory.manifests.size is raised")
			}
			input.files = append(input.files, selectedFile{name: name, shown: r.checkout.Display(name), data: data})
		}
		return nil
	}))
	return input
}

// noteIgnored counts as read the files that the source would take if Git did not ignore them, so that verify can say so.
func (r *resolver) noteIgnored(at folder, recurse bool, selects func(name string) bool) {
	if at.inCheckout {
		r.Read = append(r.Read, slices.DeleteFunc(r.checkout.ignored(at.dir, recurse), func(name string) bool { return !selects(name) })...)
	}
}

type fileKey struct {
	shown, sum string
	inCheckout bool
}

type parsedFile struct {
	objects   []manifest.Object
	isSkipped bool
}

func (directoryInput) isLeaf() bool { return false }

func (d directoryInput) parse(ctx context.Context, w *Walker, file selectedFile, out *Rendering) (parsedFile, error) {
	if path.Ext(file.name) == ".jsonnet" {
		evaluated, err := d.evaluate(ctx, file, out)
		return parsedFile{objects: w.outline(evaluated.objects)}, err
	}
	return w.parseFile(file, d.at)
}

func (w *Walker) parseFile(file selectedFile, at folder) (parsedFile, error) {
	return w.files.Do(fileKey{file.shown, filetree.Sum(file.data), at.inCheckout}, func() (parsedFile, error) {
		objects, isSkipped, err := file.manifests(at)
		return parsedFile{w.outline(objects), isSkipped}, err
	})
}

func (d directoryInput) render(ctx context.Context, w *Walker, _ facts) (out Rendering) {
	for _, file := range d.files {
		result, err := d.parse(ctx, w, file, &out)
		parsed, isSkipped := result.objects, result.isSkipped
		if err != nil && kustomize.IsKustomization(path.Base(file.name)) {
			err = problem.Advise(fmt.Errorf("as a directory source it takes %s for a manifest, which cannot be applied", file.shown),
				"remove directory from the source to have Kustomize build it, or exclude the file")
		}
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
	if bytes.Contains(f.data, []byte(application.SkipFileMarker)) {
		return nil, false, nil
	}
	text, err := yamldoc.Text(f.shown, f.data)
	if err == nil && path.Ext(f.name) == ".json" {
		if err := json.Unmarshal(text, new(map[string]json.RawMessage)); err != nil {
			return nil, false, problem.New(problem.Position{File: f.shown}, "is not one JSON object, which fails the whole Application", "mend it, or exclude it")
		}
	}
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
