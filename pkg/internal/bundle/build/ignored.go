package build

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// source is a file whose text goes into a component's folders.
type source struct {
	name string
	// chart is the folder of the chart that the file is part of, if any.
	chart string
}

// checkIgnored refuses the inputs that the user keeps out of Git, since their text would be committed with the bundle.
func checkIgnored(ctx context.Context, drafts []*draft, outputDir string) error {
	// wholes has, for each file, probes for the folders that may be ignored whole, which says nothing about one file
	// in them: a catalogue's checkout, or a place that holds the bundle too.
	sources, wholes := map[string]source{}, map[string][]string{}
	var names []string
	for _, d := range drafts {
		for _, file := range d.sources {
			if _, isKnown := sources[file.name]; isKnown || d.AllowSecrets {
				continue
			}
			sources[file.name] = file
			wholes[file.name] = []string{anyFileIn(commonFolder(file.name, outputDir))}
			if dir := d.cluster.Inputs.DataFolderOf(file.name); dir != "" {
				wholes[file.name] = append(wholes[file.name], anyFileIn(dir))
			}
			names = append(append(names, file.name), wholes[file.name]...)
		}
	}
	slices.Sort(names)
	ignored := input.Ignored(ctx, slices.Compact(names))
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !ignored[name] || slices.ContainsFunc(wholes[name], func(probe string) bool { return ignored[probe] }) {
			continue
		}
		const allow = "set allowSecrets: true on the component"
		switch chart := sources[name].chart; {
		case chart == "":
			problems.Add(problem.Position{File: name}, "Git ignores this file, but what it holds would be committed with the bundle",
				"keep what is secret in an ExternalSecret or a SealedSecret and commit the rest, or "+allow)
		case ignored[filepath.Join(chart, "Chart.yaml")]:
			problems.Add(problem.Position{File: chart}, "Git ignores this chart, but its copy in the bundle would be committed", "commit it, give the component a source in place of a path, or "+allow)
		default:
			problems.Add(problem.Position{File: name}, "Git ignores this file, but its copy in the bundle would be committed", "list it in the chart's .helmignore, or "+allow)
		}
	}
	return problems.Err()
}

// anyFileIn names a file that Git ignores only if it ignores all YAML in dir.
func anyFileIn(dir string) string { return filepath.Join(dir, "any-file.yaml") }

// commonFolder returns the nearest folder that holds both file and dir.
func commonFolder(file, dir string) string {
	file, _ = filepath.Abs(file) // without a working directory, no relative input could be read
	dir, _ = filepath.Abs(dir)
	for {
		if below, err := filepath.Rel(dir, file); err != nil || filepath.IsLocal(below) || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}
