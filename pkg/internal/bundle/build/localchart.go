package build

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/secrets"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// readLocalChart reads the user's own chart, which is an input like any other.
func (c component) readLocalChart(out *content) error {
	dir, err := c.localDir()
	if err != nil {
		return err
	}
	if sameFolder(dir.Name, c.options.OutputDir) {
		return problem.New(c.Place.At("path"), "the chart's folder is also the output folder, so the bundle would become part of the chart", "name another with --output")
	}
	// What a link may reach depends on the root, which the two names tell between them.
	files, err := c.memo.localCharts.Do([2]string{dir.Name, dir.Path}, func() (filetree.Tree, error) { return helmchart.ReadFolder(dir.FS, dir.Path) })
	if err != nil {
		return problem.At(c.Place.At("path"), helmchart.Unusable(dir.Name, err))
	}
	if err := helmchart.CheckOwn(dir.Name, files); err != nil {
		return err
	}
	out.Chart = files
	c.cluster.Inputs.Record(dir.Label+"/", files.Digest())
	_, misread := c.memo.ownVersions.Do([2]string{dir.Name, string(out.Values[min(len(out.Marker), len(out.Values)):])}, func() (struct{}, error) {
		return struct{}{}, checkOwnVersions(dir.Name, files, out.values)
	})
	if c.AllowSecrets {
		return problem.Join(c.checkVersion(files), misread)
	}
	sources, private := c.memo.chartSources.Do([2]string{dir.Name, dir.Path}, func() ([]source, error) {
		search := chartSearch{dir: dir, seen: map[string]bool{}}
		search.chart(dir.Path, files)
		return search.sources, search.problems.Err()
	})
	out.sources = append(out.sources, sources...)
	return problem.Join(c.checkVersion(files), misread, private)
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// chartSearch looks for secrets in a local chart and in the local charts that it depends on, and lists the user's own files.
type chartSearch struct {
	dir      input.Dir
	seen     map[string]bool
	sources  []source
	problems problem.List
}

// chart searches the chart at a path within dir.FS.
func (s *chartSearch) chart(at string, files filetree.Tree) {
	s.seen[at] = true
	metadata, err := helmchart.Metadata(files)
	if err != nil {
		return // checkVersion, or the fetch of the dependencies, reports it
	}
	published, subcharts := map[string]bool{}, map[string]filetree.Tree{}
	for _, dependency := range metadata.Dependencies {
		relative, isLocal := strings.CutPrefix(dependency.Repository, "file://")
		published[dependency.Name] = !isLocal && dependency.Repository != ""
		if target := path.Join(at, relative); isLocal && fs.ValidPath(target) && !s.seen[target] && !strings.HasPrefix(target, path.Join(at, "charts")+"/") {
			if inner, err := helmchart.ReadFolder(s.dir.FS, target); err == nil {
				s.chart(target, inner)
			}
		}
	}
	for _, name := range files.Paths() {
		shown, check := s.dir.NameOf(path.Join(at, name)), secrets.CheckFile
		below, isDependency := strings.CutPrefix(name, "charts/")
		switch folder, within, _ := strings.Cut(below, "/"); {
		case isDependency && !published[folder] && files.Has(path.Join("charts", folder, helmchart.MetadataFile)):
			if subcharts[folder] == nil {
				subcharts[folder] = filetree.Tree{}
			}
			subcharts[folder][within] = files[name]
			continue
		case isDependency || path.Ext(name) == ".lock":
			// What Helm fetches and locks is often ignored, and a published chart's defaults are no secret.
			s.problems.Collect(secrets.CheckText(shown, files[name].Data))
			continue
		case strings.HasPrefix(name, "templates/"):
			check = secrets.CheckTemplate
		}
		s.sources = append(s.sources, source{name: shown, chart: s.dir.NameOf(at)})
		s.problems.Collect(check(shown, files[name].Data))
	}
	for _, folder := range slices.Sorted(maps.Keys(subcharts)) {
		s.chart(path.Join(at, "charts", folder), subcharts[folder])
	}
}
