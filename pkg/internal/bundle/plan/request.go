package plan

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Request names the input. Its fields mirror flags of aicr bundle.
type Request struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
	// Without either, Criteria or Overlay have a recipe composed from the data.
	Criteria recipe.Criteria
	Overlay  string
	// Overrides names a file of versions and values for a recipe.
	Overrides string
	// Clusters, if not empty, selects these of the site.
	Clusters []string
	// DataDirs are layers, the later winning.
	DataDirs []string
	// Profile is name=value, for a recipe that is composed from an overlay.
	Profile string
	// Metrics add to what the registry says that components read.
	Metrics Metrics
	// Values are for a recipe only.
	Values     ValueFlags
	Scheduling scheduling.Flags
	// ImageMirrors are FROM=TO.
	ImageMirrors []string

	// These are the folders and the pins of the layers that Fetched has fetched.
	fetched    []string
	catalogues []fetch.Pin
}

// IsComposed reports whether the request has criteria or an overlay in place of a file.
func (r Request) IsComposed() bool {
	return r.Recipe+r.Site == "" && len(r.Layers()) > 0 && (r.Overlay != "" || r.Criteria != recipe.Criteria{})
}

// LeavesAlone reports whether a file of the output belongs to a cluster that is not selected.
func (r Request) LeavesAlone(name string) bool {
	rest, inCluster := strings.CutPrefix(name, site.ClustersDir+"/")
	cluster, _, _ := strings.Cut(rest, "/")
	return inCluster && len(r.Clusters) > 0 && !slices.Contains(r.Clusters, cluster)
}

// InputsIn returns a test of whether a file in dir is the recipe, or lies in a
// data folder below dir. AICR copies both into its bundles, from where they may be read.
func (r Request) InputsIn(dir string) func(name string) bool {
	top, _ := filepath.Abs(dir) // without a working directory, no relative input could be read
	var inputs []string
	for _, name := range append([]string{r.Recipe}, r.DataDirs...) {
		absolute, _ := filepath.Abs(name)
		if below, err := filepath.Rel(top, absolute); name != "" && err == nil {
			inputs = append(inputs, filepath.ToSlash(below))
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(inputs, func(input string) bool { return name == input || strings.HasPrefix(name, input+"/") })
	}
}

// Layers returns DataDirs without the empty ones, which a variable that is not set gives.
func (r Request) Layers() []string {
	return slices.DeleteFunc(slices.Clone(r.DataDirs), func(dir string) bool { return dir == "" })
}

// Check refuses flags that do not go with a recipe, or with a site.
func (r Request) Check() error {
	switch v := r.Values; {
	case r.Site == "" && len(r.Clusters) > 0:
		return problem.New(problem.Flag("cluster"), "there are clusters only in a site", "pass --site, or leave this flag out")
	case r.Site != "" && r.Overrides != "":
		return problem.New(problem.Flag("overrides"), "a site names such a file itself", "write pins: "+filepath.Base(r.Overrides)+" in the site file, and pass --drop overrides")
	case r.Site != "" && len(v.Files)+len(v.Set)+len(v.SetString)+len(v.SetJSON)+len(v.SetFile)+len(v.Unset) > 0:
		// A site's values belong in its file, where the next run finds them.
		return problem.New(problem.Flag("site"), "a site takes no --set, --set-string, --set-json, --set-file, --values or --unset", "use values, enable and disable in the site file")
	}
	return nil
}

// Components returns the sorted names of the components in the recipe or site, as far as it can be read.
func (r Request) Components() []string {
	cache := fetch.New(fetch.Options{Offline: true})
	defer cache.Close()
	r, _ = r.Fetched(context.Background(), cache, "")
	asked, _ := Load(r) // the names of a faulty recipe are still of use
	defer asked.Close()
	var names []string
	for _, cluster := range asked.Selected() {
		for _, component := range cluster.Components {
			names = append(names, component.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
