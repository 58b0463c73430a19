package skew

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// placed is a file in a folder, which is named without its number.
type placed struct{ folder, file string }

// refuseNewSplits stops a run in which manifests cross the size of one release, either way. That hands
// objects to another release, and the one that they leave deletes them.
func refuseNewSplits(cluster build.Cluster, live record.Checksums) error {
	// arrived is by the name that a folder has before it is split.
	left, arrived := map[placed]bool{}, map[placed]localformat.Folder{}
	for name := range live {
		if dir, file, _ := strings.Cut(name, "/"); path.Dir(file) == localformat.TemplatesDir {
			left[placed{deploy.FolderName(dir), file}] = true
		}
	}
	for _, folder := range cluster.Folders {
		for file := range folder.Files {
			if at := (placed{folder.Name, file}); left[at] {
				delete(left, at)
			} else {
				arrived[placed{localformat.Unsplit(folder.Name), file}] = folder
			}
		}
	}
	moves := map[string][]string{}
	for from := range left {
		if to, hasMoved := arrived[placed{localformat.Unsplit(from.folder), from.file}]; hasMoved {
			moves[to.Component] = append(moves[to.Component], fmt.Sprintf("%s from %s to %s", strings.TrimSuffix(path.Base(from.file), ".yaml"), from.folder, to.Name))
		}
	}
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(moves)) {
		component, _ := cluster.Plan.Find(name) // each folder is a component's
		slices.Sort(moves[name])
		problems.Add(component.Place.Position(),
			fmt.Sprintf("the manifests of %s have crossed the size of one Helm release, so objects would move, and their old release would delete them: %s", name, markup.FirstFew(moves[name])),
			"give what is new a component of its own; or pass --force, and before you deploy take the steps that aicr diff then prints")
	}
	return problems.Err()
}
