package resolve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// maxDirectorySize is the repo-server's default for the manifests of one directory source.
const maxDirectorySize = 10_000_000

// directoryInput is the files that a directory source selects.
type directoryInput struct {
	at      checkout.Folder
	include string
	files   []selectedFile
}

type selectedFile struct {
	// name is from the top of the repository.
	name    string
	request render.Request
}

func (l *lookup) directory(source declared.Source, at checkout.Folder) directoryInput {
	var options declared.Directory
	if source.Directory != nil {
		options = *source.Directory
	}
	included, excluded := application.Matcher(options.Include), application.Matcher(options.Exclude)
	input := directoryInput{at: at, include: options.Include}
	program := l.program(source, at, options.Jsonnet)
	selects := func(name string) bool {
		relative, _ := filetree.Below(at.Dir, name)
		return (options.DisableExtensionFilter || declared.IsManifest(name)) &&
			(options.Exclude == "" || !excluded(relative)) && (options.Include == "" || included(relative))
	}
	l.noteIgnored(at, options.Recurse, selects)
	size := 0
	l.out.record(fs.WalkDir(at.FS, at.Dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != at.Dir && (!options.Recurse || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !selects(name):
			return nil
		}
		data, err := l.read(at, name)
		switch _, isUnchecked := whyNotChecked(err); {
		case isUnchecked || problem.Is(err):
			l.out.record(err)
		case err != nil:
			l.out.record(fmt.Errorf("%w: %w", model.ErrBadPath, err))
		case path.Ext(name) == ".jsonnet":
			program.File = name
			input.files = append(input.files, selectedFile{name, render.Program(l.resolver.repository(at, at.FS), program, l.checkout.Display(name))})
		default:
			if size += len(data); size > maxDirectorySize {
				input.files = nil
				return problem.Advise(errors.New("its manifests are past Argo CD's limit of 10 MB for a directory source"),
					"split the folder, or add a kustomization; ignore this if reposerver.max.combined.directory.manifests.size is raised")
			}
			input.files = append(input.files, selectedFile{name, render.File(l.checkout.Display(name), data, at.InCheckout)})
		}
		return nil
	}))
	return input
}

// noteIgnored counts as read the files that the source would take if Git did not ignore them, so that verify can say so.
func (l *lookup) noteIgnored(at checkout.Folder, recurse bool, selects func(name string) bool) {
	if at.InCheckout {
		l.out.Read = append(l.out.Read, slices.DeleteFunc(l.checkout.IgnoredIn(at.Dir, recurse), func(name string) bool { return !selects(name) })...)
	}
}

func (l *lookup) program(source declared.Source, at checkout.Folder, options declared.Jsonnet) jsonnet.Program {
	expanded := func(variables []jsonnet.Variable) []jsonnet.Variable {
		variables = slices.Clone(variables)
		for i := range variables {
			variables[i].Value = l.expand(variables[i].Value, source)
		}
		return variables
	}
	program := jsonnet.Program{Libraries: []string{at.Dir}, ExtVars: expanded(options.ExtVars), TLAs: expanded(options.TLAs)}
	for _, library := range options.Libs {
		dir, err := within(".", strings.TrimLeft(library, "/"))
		l.out.record(err)
		program.Libraries = append(program.Libraries, dir)
	}
	return program
}

func (directoryInput) isLeaf() bool { return false }

func (d directoryInput) render(ctx context.Context, renderer *render.Renderer, _ Facts) (out Outcome) {
	for _, file := range d.files {
		result, err := renderer.Render(ctx, file.request)
		if err != nil && kustomize.IsKustomization(path.Base(file.name)) {
			err = problem.Advise(fmt.Errorf("as a directory source it takes %s for a manifest, which cannot be applied", file.request.Path),
				"remove directory from the source to have Kustomize build it, or exclude the file")
		}
		out.record(err)
		if out.Objects = append(out.Objects, placed(result.Objects, file.name, d.at.InCheckout)...); result.IsSkipped {
			out.Skipped = append(out.Skipped, file.name)
		}
		if d.at.InCheckout {
			out.Read = append(out.Read, result.Read...)
		}
		if relative, _ := filetree.Below(d.at.Dir, file.name); d.at.InCheckout && err == nil {
			hasArgoObject := slices.ContainsFunc(result.Objects, func(o render.Object) bool { return o.Group() == "argoproj.io" })
			out.Taken = append(out.Taken, model.TakenFile{Path: file.name, Relative: relative, Include: d.include, HasArgoObject: hasArgoObject})
		}
	}
	return out
}
