// Package kustomize builds kustomizations with plugins off, and with
// nothing in reach but the file system it is given.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Options change what is built.
type Options struct {
	// Patches are strategic merge patches, applied on top of the result.
	Patches []string
	// Unrestricted lets a kustomization read files outside its folder, as LoadRestrictionsNone does.
	Unrestricted bool
	// Lenient takes the last of two equal keys in a kustomization, as Kustomize does, and does not refuse them.
	Lenient bool
}

// Result is the outcome of a build.
type Result struct {
	YAML []byte
	// Read holds the files that went into it, even if the build failed.
	Read filetree.Tree
}

// RemoteError refuses a kustomization that would fetch something by itself,
// past the pins, the cache and --offline.
type RemoteError struct{ File, Reference string }

func (e *RemoteError) Error() string {
	return fmt.Sprintf("%s refers to %s, which is remote", e.File, e.Reference)
}

// IsKustomization reports whether Kustomize takes a file of this name as a kustomization.
func IsKustomization(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// In returns the kustomization of a folder, if it has one.
func In(fsys fs.FS, dir string) (string, bool) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if filetree.Exists(fsys, path.Join(dir, name)) {
			return path.Join(dir, name), true
		}
	}
	return "", false
}

// Parse reads a kustomization as a lenient Build does.
func Parse(name string, data []byte) (*types.Kustomization, error) {
	text, err := yamldoc.Text(name, data)
	if err != nil {
		return nil, err
	}
	var kustomization types.Kustomization
	place, err := yamldoc.ParseOne(name, text, yamldoc.Lenient)
	if err != nil || place.Node == nil {
		return &kustomization, err
	}
	if text, err = yamldoc.Encode("", yamldoc.WritableTree(place.Node)); err == nil {
		err = kustomization.Unmarshal(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &kustomization, nil
}

// Build builds the kustomization in dir.
func Build(ctx context.Context, fsys fs.FS, dir string, options Options) (Result, error) {
	confined := &confinedFS{source: fsys, read: filetree.Tree{}, data: map[string]bool{}, dialect: yamldoc.Kubernetes}
	if options.Lenient {
		confined.dialect = yamldoc.Lenient
	}
	target := path.Join(sourceMount, dir)
	if len(options.Patches) > 0 {
		overlay := types.Kustomization{Resources: []string{".." + target}}
		for _, patch := range options.Patches {
			overlay.Patches = append(overlay.Patches, types.Patch{Patch: patch})
		}
		text, err := yaml.Marshal(overlay)
		if err != nil {
			return Result{}, err
		}
		target, confined.overlay = overlayMount, text
	}

	built, err := confined.build(ctx, request{Target: target, Unrestricted: options.Unrestricted})
	switch {
	case confined.refusal != nil:
		err = confined.refusal
	case err != nil:
	case built.Excess != "":
		err = worker.Stopped(ctx, errors.New(built.Excess))
	case built.Failure != "":
		err = failureOf(fsys, dir, built.Failure)
	}
	return Result{YAML: built.YAML, Read: confined.read}, err
}
