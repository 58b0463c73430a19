package helmchart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// load returns a fresh chart each time, since rendering changes it.
func load(files filetree.Tree) (*chart.Chart, error) {
	return loader.LoadFiles(buffered(files, func(name string, data []byte) *loader.BufferedFile {
		return &loader.BufferedFile{Name: name, Data: data}
	}))
}

// IsOfMetadata reports whether Helm refuses a chart for what its own Chart.yaml says.
func IsOfMetadata(err error) bool {
	return strings.HasPrefix(err.Error(), "validation: chart.metadata")
}

// buffered returns the files as either Helm reads them from a disk.
func buffered[File any](files filetree.Tree, newFile func(name string, data []byte) File) []File {
	list := make([]File, 0, len(files))
	for _, name := range files.Paths() {
		list = append(list, newFile(name, bytes.TrimPrefix(files[name].Data, []byte("\ufeff"))))
	}
	return list
}

// decode reads one of a chart's files as Helm does, but within the limits on YAML.
func decode[T any](files filetree.Tree, name string, target *T) error {
	if err := yamldoc.CheckLimits(name, files[name].Data); err != nil {
		message, _ := problem.Split(err)
		return errors.New(message)
	}
	return yaml.Unmarshal(files[name].Data, target)
}

// CheckOwn refuses what Helm would misread in a chart that is the user's to mend, and lies in dir.
func CheckOwn(dir string, files filetree.Tree) error {
	var problems problem.List
	for _, name := range files.Paths() {
		if name == MetadataFile || name == "values.yaml" {
			problems.Collect(yamldoc.CheckUnseen(path.Join(dir, name), files[name].Data))
		} else if !strings.HasPrefix(name, "charts/") {
			problems.Collect(yamldoc.CheckConflict(path.Join(dir, name), files[name].Data))
		}
	}
	return problems.Err()
}

// Metadata reads a chart's Chart.yaml, with the dependencies of an old-style
// requirements.yaml.
func Metadata(files filetree.Tree) (*chart.Metadata, error) {
	var metadata chart.Metadata
	for _, name := range []string{MetadataFile, "requirements.yaml"} {
		if err := decode(files, name, &metadata); err != nil {
			return nil, fmt.Errorf("its %s is not valid: %w", name, err)
		}
	}
	metadata.Dependencies = slices.DeleteFunc(metadata.Dependencies, func(d *chart.Dependency) bool { return d == nil })
	return &metadata, nil
}

// IsWrapper is true for a chart that has dependencies. One that names maintainers is taken for a copy of a published chart instead.
func IsWrapper(files filetree.Tree) bool {
	metadata, err := Metadata(files)
	return err == nil && len(metadata.Dependencies) > 0 && len(metadata.Maintainers) == 0
}

// Dependency is a chart that another needs in its charts folder.
type Dependency struct {
	Name, Repository, Version string
	// Locked is true if the version comes from the lock file.
	Locked bool
}

// MissingDependencies returns what Chart.yaml lists and charts/ lacks. Like
// Helm, it goes by name.
func MissingDependencies(files filetree.Tree) ([]Dependency, error) {
	metadata, err := Metadata(files)
	if err != nil || len(metadata.Dependencies) == 0 {
		return nil, err
	}
	_, lock, err := readLock(files)
	if err != nil {
		return nil, err
	}
	packed, err := subcharts(files)
	if err != nil {
		return nil, err
	}
	missing := map[Dependency]bool{}
	for _, wanted := range metadata.Dependencies {
		if slices.ContainsFunc(packed, func(s subchart) bool { return s.Name == wanted.Name }) {
			continue
		}
		dependency := Dependency{Name: wanted.Name, Repository: wanted.Repository, Version: wanted.Version}
		for _, locked := range lock.Dependencies {
			if locked.Name == wanted.Name && admits(wanted.Version, locked.Version) {
				dependency.Version, dependency.Locked = locked.Version, true
			}
		}
		missing[dependency] = true
	}
	return slices.SortedFunc(maps.Keys(missing), func(a, b Dependency) int {
		return strings.Compare(a.Name+" "+a.Version, b.Name+" "+b.Version)
	}), nil
}

// WithoutRemoteDependencies returns a chart that no longer asks for those that it lacks and that are not in a folder, and the keys of their values.
func WithoutRemoteDependencies(files filetree.Tree) (rest filetree.Tree, keys []string, err error) {
	missing, err := MissingDependencies(files)
	if err != nil {
		return nil, nil, err
	}
	metadata, _ := Metadata(files) // it has just been read
	metadata.Dependencies = slices.DeleteFunc(metadata.Dependencies, func(d *chart.Dependency) bool {
		isRemote := !strings.HasPrefix(d.Repository, "file://") && slices.ContainsFunc(missing, func(m Dependency) bool { return m.Name == d.Name })
		if isRemote {
			keys = append(keys, cmp.Or(d.Alias, d.Name))
		}
		if isRemote && len(d.ImportValues) > 0 {
			keys = append(keys, "") // any value may come from it
		}
		return isRemote
	})
	text, err := yaml.Marshal(metadata)
	rest = maps.Clone(files)
	maps.DeleteFunc(rest, func(name string, _ filetree.File) bool {
		return name == "Chart.lock" || strings.HasPrefix(name, "requirements.")
	})
	rest.Add(MetadataFile, text)
	return rest, keys, err
}
