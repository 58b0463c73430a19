// Package render turns a request into objects, with Helm, Kustomize or Jsonnet, or from a plain file.
// It decides nothing and fetches nothing, and it does equal work once.
package render

import (
	"context"
	"io/fs"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Options hold for a whole run.
type Options struct {
	// Helm is the built-in one that renders charts, unless HelmBinary names a program.
	Helm       helmchart.Helm
	HelmBinary string
	// Twice has each chart rendered again, to find what differs from render to render.
	Twice bool
	// KeepNodes spends memory so that no object has to be parsed again. It changes no answer.
	KeepNodes bool
	// Store, if set, keeps results for later runs. It changes no answer either.
	Store *stash.Store
}

// Renderer is safe for concurrent use.
type Renderer struct {
	options   Options
	programs  parallel.Memo[string, helmchart.Helm]
	documents parallel.Memo[string, []*manifest.Outline]
	recalled  parallel.Memo[string, *manifest.Outline]
	chances   parallel.Memo[string, helmchart.Chance]
	// results are by key and repository.
	results parallel.Memo[[2]string, Result]

	mutex sync.Mutex
	// earlier has, by key, what came of other repositories. It holds wherever its inputs are the same.
	earlier map[string][]outcome
}

type outcome struct {
	result Result
	err    error
}

// Result is what comes of a request. It is shared, and must not be changed. One that failed may hold a part.
type Result struct {
	// Objects and Dropped are as in Attempt.
	Objects, Dropped []Object
	// Read names the files of the repository that went into it.
	Read []string
	// Inputs has the digest of each of those, and the state of each other path that the tool looked at.
	Inputs map[string]string
	// IsSkipped is true for a file that seems meant as a manifest, but that Argo CD passes over.
	IsSkipped bool
	// Helm4 is set if a chart was rendered beside Helm 4, and that makes something else of it.
	Helm4 *Comparison
}

// Object is one that was rendered.
type Object struct {
	*manifest.Outline
	// File is a template, from the chart's name on, or the path in the repository that a built object comes from.
	File string
	// Again is the object from a second render, if that one differs.
	Again *manifest.Outline
}

// New returns a renderer with nothing rendered yet.
func New(options Options) *Renderer {
	return &Renderer{options: options, earlier: map[string][]outcome{}}
}

// Render returns what comes of a request.
func (r *Renderer) Render(ctx context.Context, request Request) (Result, error) {
	key := request.Key() + worker.Timeout(ctx).String() // a render that one limit allows, another may stop
	return r.results.Do([2]string{key, request.content.repository.ID}, func() (Result, error) {
		switch request.Tool {
		case Helm:
			return r.chart(ctx, key, request)
		case Kustomize:
			return r.recording(key, request, func(files fs.FS) (Result, error) { return r.build(ctx, request, files) })
		case Jsonnet:
			return r.recording(key, request, func(files fs.FS) (Result, error) { return r.evaluate(ctx, request, files) })
		default:
			return r.file(request)
		}
	})
}

// recording runs a tool that reads from the repository, unless an earlier run of the request read just what this one would.
func (r *Renderer) recording(key string, request Request, run func(fs.FS) (Result, error)) (Result, error) {
	r.mutex.Lock()
	candidates := r.earlier[key]
	r.mutex.Unlock()
	for _, earlier := range candidates {
		if holds(request.content.repository.FS, earlier.result.Inputs) {
			return earlier.result, earlier.err
		}
	}
	var err error
	result, isRecalled := r.recall(key, request.content.repository.FS)
	if !isRecalled {
		files := &recorder{FS: request.content.repository.FS, inputs: map[string]string{}}
		result, err = run(files)
		if result.Inputs = files.inputs; files.unseen != nil {
			result.Objects, err = nil, files.unseen
		} else if err == nil {
			r.remember(key, result)
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.earlier[key] = append(r.earlier[key], outcome{result, err})
	return result, err
}

// Parse returns the objects of a text that some tool has written.
func (r *Renderer) Parse(name string, text []byte) ([]*manifest.Outline, error) {
	objects, err := manifest.ParseLeniently(name, text)
	return manifest.Outlines(objects, r.options.KeepNodes), err
}

func from(outlines []*manifest.Outline, file string) []Object {
	objects := make([]Object, len(outlines))
	for i, outline := range outlines {
		objects[i] = Object{Outline: outline, File: file}
	}
	return objects
}
