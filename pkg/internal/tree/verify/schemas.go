package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func (v *verifier) reportFault(app *walk.App, object walk.Object, fault schema.Fault) {
	finding := Finding{Severity: Warning, Rule: string(fault.Class), Field: fault.Field, Remedy: fault.Remedy}
	finding.Message = strings.TrimSuffix(v.name(app, object)+": "+fault.Field, ": ") + ": " + fault.Message
	if fault.Refused {
		finding.Severity = Error
	}
	v.addAbout(app, object, finding)
}

// lineOf returns the line of a field, or of as much of its path as the object has.
func lineOf(object walk.Object, field string) int {
	node, line := object.Place.Node, object.Place.Node.Line
	for field != "" {
		var step string
		if rest, isKey := strings.CutPrefix(field, "["); isKey {
			step, field, _ = strings.Cut(rest, "]")
		} else {
			end := strings.IndexAny(field+".", ".[")
			step, field = field[:end], field[end:]
		}
		field = strings.TrimPrefix(field, ".")
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(yamldoc.Items(node)) {
			node, line = node.Content[i], node.Content[i].Line
			continue
		}
		for key := range yamldoc.Entries(node) {
			if key.Value == step {
				line = key.Line
			}
		}
		node = yamldoc.Lookup(node, step)
	}
	return line
}

// LoadCRDs reads the CRDs in YAML and JSON files at or below paths, and passes over other objects.
func LoadCRDs(ctx context.Context, paths []string) ([]manifest.Object, error) {
	var crds []manifest.Object
	var problems problem.List
	for _, top := range paths {
		found, err := crdsBelow(ctx, top)
		if errors.Is(err, fs.ErrNotExist) || (err == nil && len(found) == 0) {
			problems.Add(problem.Flag("crds"), "there is no CRD in "+top, "save the output of kubectl get crds -o yaml there")
		} else {
			problems.CollectAt(problem.Flag("crds"), err)
		}
		crds = append(crds, found...)
	}
	return crds, problems.Err()
}

func crdsBelow(ctx context.Context, top string) ([]manifest.Object, error) {
	if err := git.CheckLinks(ctx, top); err != nil {
		return nil, err
	}
	if info, err := os.Stat(top); err == nil && info.IsDir() {
		top += string(filepath.Separator) // to follow a link
	}
	var crds []manifest.Object
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			return err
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
