package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// LoadCRDs reads the CRDs in YAML and JSON files at or below paths, and passes over other objects.
// It leaves out the files and folders that isBarred picks below each path.
func LoadCRDs(ctx context.Context, paths []string, isBarred func(top, name string) bool) ([]*manifest.Outline, error) {
	var crds []manifest.Object
	var problems problem.List
	for _, top := range paths {
		found, err := crdsBelow(ctx, top, func(name string) bool { return isBarred(top, name) })
		if errors.Is(err, fs.ErrNotExist) || (err == nil && len(found) == 0) {
			problems.Add(problem.Flag("crds"), "there is no CRD in "+top, "save the output of kubectl get crds -o yaml there")
		} else {
			problems.CollectAt(problem.Flag("crds"), err)
		}
		crds = append(crds, found...)
	}
	return manifest.Outlines(crds, true), problems.Err()
}

func crdsBelow(ctx context.Context, top string, isBarred func(name string) bool) ([]manifest.Object, error) {
	if err := git.CheckLinks(ctx, top); err != nil {
		return nil, err
	}
	if info, err := os.Stat(top); err == nil && info.IsDir() {
		top += string(filepath.Separator) // to follow a link
	}
	var crds []manifest.Object
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (filetree.IsGitDir(entry.Name()) || isBarred(name)):
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) || isBarred(name):
			return nil
		}
		if err := git.CheckLinks(ctx, name); err != nil {
			return err
		}
		file, err := input.Load(name, nil)
		if err != nil || !strings.Contains(string(file.Text), "CustomResourceDefinition") {
			return err
		}
		objects, err := manifest.ParseLeniently(file.Name, file.Text)
		crds = append(crds, slices.DeleteFunc(objects, func(object manifest.Object) bool {
			_, _, isCRD := object.Defines()
			return !isCRD
		})...)
		return err
	})
	return crds, err
}
