package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// The rules of this file find what is written down, and deploys nothing.

const listIt = "list it there, or delete it; to keep it aside, name it there in a comment"

// overwrittenInInputs finds a key that a kustomization or a values file has twice. Kustomize and Helm take the last, and so drop all below the first.
func overwrittenInInputs(r *reporter) {
	givesValues := map[string]bool{}
	for _, unit := range r.tree.Units {
		for _, name := range unit.ValueFiles {
			givesValues[name] = !r.tree.Checkout.IsGenerated(name)
		}
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.fileOwners)), func(name string) bool {
		return !givesValues[name] && !kustomize.IsKustomization(path.Base(name))
	})
	repeats := make([]problem.List, len(names))
	parallel.Each(len(names), func(i int) error {
		data, _ := yamldoc.ReadFile(r.tree.Checkout.FS, names[i]) // the render reports any other fault
		repeats[i] = repeatedKeysIn(names[i], yamldoc.Normalize(data))
		return nil
	})
	for i, name := range names {
		for _, repeat := range repeats[i] {
			r.add(r.fileOwners[name], name, Finding{Line: repeat.At.Line, Message: "it has a " + repeat.Message + ", and only the last counts", Remedy: "merge the two"})
		}
	}
}

// repeatedKeysIn returns none for a text that has any other fault.
func repeatedKeysIn(name string, text []byte) problem.List {
	_, err := yamldoc.ParseOne(name, text, yamldoc.Kubernetes)
	if repeats, isRefused := errors.AsType[problem.List](err); isRefused {
		if _, err := yamldoc.ParseOne(name, text, yamldoc.Lenient); err == nil {
			return repeats
		}
	}
	return nil
}

// unlistedManifests finds files beside a kustomization that nothing reads, and that no file there names.
func unlistedManifests(r *reporter) {
	files, isRead := r.tree.Checkout, map[string]bool{}
	builders := map[string]*model.Unit{}
	for _, name := range r.tree.RootFiles {
		isRead[name] = true
	}
	for _, objects := range r.tree.RootObjects {
		for _, object := range objects {
			isRead[object.File] = true
		}
	}
	for _, unit := range r.tree.Units {
		for _, name := range unit.Read {
			if isRead[name] = true; kustomize.IsKustomization(path.Base(name)) && builders[name] == nil && len(unit.Errors) == 0 && !files.IsGenerated(name) {
				builders[name] = unit
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.tree.LeftOut)) {
		isRead[name] = true
		r.report(cmp.Or(builders[r.tree.LeftOut[name]], r.tree.Units[0]), name, files.Display(r.tree.LeftOut[name])+" does not list it, so nothing is taken to deploy it", listIt)
	}
	for _, builder := range slices.Sorted(maps.Keys(builders)) {
		for _, dir := range foldersOf(files.FS, builder, builders[builder].Read) {
			for _, name := range unreadIn(files.FS, dir, builder, isRead) {
				r.report(builders[builder], name, "the kustomization that lists the files beside it does not list it, so it is never deployed", listIt)
			}
		}
	}
}

// foldersOf returns that of a kustomization, and those right below it that have none of their own and hold a file that is read.
func foldersOf(files fs.FS, kustomization string, read []string) []string {
	dirs := []string{path.Dir(kustomization)}
	for _, name := range read {
		if dir := path.Dir(name); path.Dir(dir) == dirs[0] && !slices.Contains(dirs, dir) {
			if _, hasOwn := kustomize.In(files, dir); !hasOwn {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func unreadIn(files fs.FS, dir, kustomization string, isRead map[string]bool) (unread []string) {
	entries, _ := fs.ReadDir(files, dir) // it was built a moment ago
	used, _ := fs.ReadFile(files, kustomization)
	used = slices.Clip(used)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !isRead[name] && declared.IsManifest(name) && !entry.IsDir() {
			unread = append(unread, name)
		}
	}
	for i := 0; len(unread) > 0 && i < len(entries); i++ {
		if name := path.Join(dir, entries[i].Name()); isRead[name] {
			text, _ := fs.ReadFile(files, name) // what cannot be read names nothing
			used = append(used, text...)
		}
	}
	return slices.DeleteFunc(unread, func(name string) bool {
		text, _ := fs.ReadFile(files, name) // what cannot be read is no manifest
		objects, err := manifest.ParseLeniently(name, text)
		return err != nil || len(objects) == 0 || isAside.MatchString(path.Base(name)) || bytes.Contains(used, []byte(path.Base(name)))
	})
}

var isAside = regexp.MustCompile(`(?i)^[._]|example|sample|template|tmpl|test|\bold\b|\bbak\b|disabled`)

func idlePaths(r *reporter) {
	for _, idle := range r.tree.IdlePaths {
		name := "ApplicationSet " + idle.Set.Name
		finding := Finding{Object: name, Message: fmt.Sprintf("%s looks for %s, which matches nothing, so it generates no Application from that path", name, idle.Path), Remedy: "correct the path, or remove it"}
		if idle.InTemplate {
			finding.Message = fmt.Sprintf("%s has the path %s in its template, which the repository lacks", name, idle.Path)
		}
		if idle.Nearest != "" {
			finding.Remedy = fmt.Sprintf("did you mean %q?", idle.Nearest)
		}
		unit := idle.Parent
		if unit == nil {
			unit = r.unitOfSet(idle.Installation, idle.Set)
		}
		r.addAt(unit, r.writtenPlace(object{Object: idle.Set, unit: idle.Parent}, ""), finding)
	}
}
