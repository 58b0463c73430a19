package build

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// source is a file whose text goes into a component's folders.
type source struct {
	name string
	// chart is the folder of the chart that the file is part of, if any.
	chart string
}

// settingsFiles returns the settings file if it spells out a value of the component.
// No branch names that file, so allowSecrets holds for it in any run.
func (c component) settingsFiles() []source {
	for _, setting := range c.options.Settings {
		if c.AllowSecrets || setting.At.File == input.StdinName || !slices.Contains([]values.Flag{values.Set, values.SetString, values.SetJSON}, values.Flag(setting.Flag())) {
			continue
		}
		parsed, _ := values.ParseSettings(values.Flag(setting.Flag()), setting.Value) // the plan has reported any fault
		for _, one := range parsed {
			if named, _ := c.cluster.Find(one.Component); named == c.Component && one.Path.String() != "enabled" {
				return []source{{name: setting.At.File}}
			}
		}
	}
	return nil
}

// checkIgnored refuses the inputs that the user keeps out of Git, since their text would be committed with the bundle.
// A run that checks a branch, perhaps a stranger's, does not heed that branch's allowSecrets.
func checkIgnored(ctx context.Context, drafts []*draft, options Options) error {
	outputDir := options.OutputDir
	isCommitted := parallel.Memo[string, bool]{}
	isStrangers := func(d *draft) bool {
		recipe := d.cluster.Recipe.Place.File
		found, _ := isCommitted.Do(recipe, func() (bool, error) { return options.Check && (recipe == "" || git.MayBeCommitted(ctx, recipe)), nil })
		return found
	}
	var problems problem.List
	// A folder that is ignored whole says nothing about one file in it, if it is a catalogue's checkout or holds the bundle too.
	type asked struct {
		source
		by                        *draft
		inCatalogue, besideBundle string
	}
	sources, inBundle := map[string]asked{}, input.AnyFileIn(outputDir)
	names := []string{inBundle}
	for _, d := range drafts {
		for _, file := range slices.Concat(d.sources, d.settingsFiles()) {
			if _, isKnown := sources[file.name]; isKnown || (d.AllowSecrets && !isStrangers(d)) {
				continue
			}
			next := asked{source: file, by: d, besideBundle: input.AnyFileIn(commonFolder(file.name, outputDir))}
			if dir := d.cluster.Inputs.DataFolderOf(file.name); dir != "" {
				next.inCatalogue = input.AnyFileIn(dir)
				names = append(names, next.inCatalogue)
			}
			sources[file.name], names = next, append(names, file.name, next.besideBundle)
		}
	}
	if len(sources) == 0 {
		return problems.Err()
	}
	ignored, err := input.Ignored(ctx, slices.Compact(slices.Sorted(slices.Values(names))))
	problems.Collect(err)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		file := sources[name]
		if !ignored[name] || ignored[file.inCatalogue] || (ignored[file.besideBundle] && ignored[inBundle] && !isStrangers(file.by)) {
			continue
		}
		const allow = "set allowSecrets: true on the component"
		switch chart := file.chart; {
		case file.by.AllowSecrets:
			problems.Add(problem.Position{File: name}, "Git ignores this file, and --check reads none such for a committed recipe", "commit it, or run without --check")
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
