package helmchart

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// subchart is an archive or a folder in a chart's charts folder.
type subchart struct {
	*chart.Metadata
	path  string
	files filetree.Tree
}

func subcharts(files filetree.Tree) ([]subchart, error) {
	var found []subchart
	for _, name := range files.Paths() {
		var err error
		next := subchart{path: name, files: filetree.Tree{}}
		if matched, _ := path.Match("charts/[^_.]*.tgz", name); matched {
			next.files, err = Unpack(files[name].Data)
		} else if matched, _ := path.Match("charts/[^_.]*/"+MetadataFile, name); matched {
			next.path = path.Dir(name)
			prefix := next.path + "/"
			for other, file := range files {
				if within, ok := strings.CutPrefix(other, prefix); ok {
					next.files[within] = file
				}
			}
		} else {
			continue
		}
		if err == nil {
			next.Metadata, err = Metadata(next.files)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		found = append(found, next)
	}
	return found, nil
}

// CheckSubcharts refuses a chart that holds, at any depth, a subchart in another
// version than its Chart.yaml or its lock file asks for. Helm goes by name, and
// deploys what it finds. A dependency that is absent altogether, and a file that
// cannot be read, are left for the render to report. The problems have no position.
func CheckSubcharts(files filetree.Tree) error {
	var problems problem.List
	for _, message := range mismatches(files, "") {
		problems.Add(problem.Position{}, message, "run helm dependency update in the chart; if the chart is not yours, choose another version of it")
	}
	return problems.Err()
}

// mismatches words what is wrong with the chart that lies at dir within the outermost one.
func mismatches(files filetree.Tree, dir string) (messages []string) {
	const maxNesting = 10 // an archive can hold itself
	metadata, metadataErr := Metadata(files)
	lockName, lock, lockErr := readLock(files)
	if metadataErr != nil || lockErr != nil || strings.Count(dir, "charts/") > maxNesting {
		return nil
	}
	packed, _ := subcharts(files)
	list := MetadataFile
	if files.Has("requirements.yaml") {
		list = "requirements.yaml"
	}
	if messages = unmet(packed, dir, list, metadata.Dependencies, admits); len(messages) == 0 {
		messages = unmet(packed, dir, lockName, lock.Dependencies, isLocked)
	}
	for _, inner := range packed {
		messages = append(messages, mismatches(inner.files, path.Join(dir, inner.path))...)
	}
	return messages
}

// unmet holds subcharts against the dependencies that one file lists. Under aliases, a
// chart may be wanted in several versions: then each must be there, and no other.
func unmet(packed []subchart, dir, file string, listed []*chart.Dependency, fits func(wanted, version string) bool) (messages []string) {
	for _, wanted := range listed {
		isMet := slices.ContainsFunc(packed, func(s subchart) bool { return s.Name == wanted.Name && fits(wanted.Version, s.Version) })
		for _, s := range packed {
			isWanted := slices.ContainsFunc(listed, func(d *chart.Dependency) bool { return d.Name == s.Name && fits(d.Version, s.Version) })
			if s.Name == wanted.Name && (!isMet || !isWanted) {
				messages = append(messages, fmt.Sprintf("%s is %s %s, but %s asks for %s", path.Join(dir, s.path), s.Name, s.Version, path.Join(dir, file), wanted.Version))
			}
		}
	}
	return messages
}

// isLocked takes a range too, which is what Helm locks for a dependency without a repository.
func isLocked(locked, version string) bool {
	_, lockedBuild, namesBuild := strings.Cut(locked, "+")
	_, build, _ := strings.Cut(version, "+")
	return admits(locked, version) && (!namesBuild || build == lockedBuild)
}
