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
	// A folder that is ignored whole says nothing about one file in it, if it is a catalogue's checkout or holds the bundle too.
	type asked struct {
		source
		inCatalogue, besideBundle string
	}
	sources, inBundle := map[string]asked{}, anyFileIn(outputDir)
	names := []string{inBundle}
	for _, d := range drafts {
		for _, file := range d.sources {
			if _, isKnown := sources[file.name]; isKnown || d.AllowSecrets {
				continue
			}
			next := asked{source: file, besideBundle: anyFileIn(commonFolder(file.name, outputDir))}
			if dir := d.cluster.Inputs.DataFolderOf(file.name); dir != "" {
				next.inCatalogue = anyFileIn(dir)
				names = append(names, next.inCatalogue)
			}
			sources[file.name], names = next, append(names, file.name, next.besideBundle)
		}
	}
	if len(sources) == 0 {
		return nil
	}
	ignored := input.Ignored(ctx, slices.Compact(slices.Sorted(slices.Values(names))))
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if file := sources[name]; !ignored[name] || ignored[file.inCatalogue] || (ignored[file.besideBundle] && ignored[inBundle]) {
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
