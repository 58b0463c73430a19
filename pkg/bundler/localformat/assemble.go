package localformat

import (
	"maps"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
)

// Assemble returns the files of a bundle: the folders, what a deployer added
// (by path from the bundle's top), and in each chart the rules that make Git
// and Helm see just the right files.
func Assemble(folders []Folder, added filetree.Tree) (filetree.Tree, error) {
	addedTo := map[string]filetree.Tree{}
	for name, file := range added {
		if dir, base, inFolder := strings.Cut(name, "/"); inFolder {
			if addedTo[dir] == nil {
				addedTo[dir] = filetree.Tree{}
			}
			addedTo[dir][base] = file
		}
	}
	bundle := maps.Clone(added)
	var problems problem.List
	for _, folder := range folders {
		bundle.Mount(folder.Dir, folder.Files)
		if !folder.IsChart() {
			continue
		}
		chart, beside := maps.Clone(folder.Files), addedTo[folder.Dir].Paths()
		for _, name := range beside {
			if chart.Has(name) {
				problems.Collect(nameTaken(folder.Component, name))
			}
		}
		if chart.Has(ValuesFile) {
			delete(chart, ValuesFile)
			beside = append(beside, ValuesFile)
		}
		for name, file := range vcsrules.ForChart(chart, beside) {
			bundle[path.Join(folder.Dir, name)] = file
		}
	}
	return bundle, problems.Err()
}
