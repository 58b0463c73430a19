// Package plan works out what is asked for: the clusters, and for each its
// components in order with their values. It fetches nothing and knows no deployer.
package plan

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Request names the input. Its fields mirror flags of aicr bundle.
type Request struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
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

// Plan is one cluster for a recipe, or all the clusters of a site.
type Plan struct {
	// Site is nil for a recipe.
	Site     *site.Site
	Clusters []*Cluster
}

// Load reads the input. Beside an error it returns as much of the plan as
// there is, so that later steps can report their problems in the same run.
// The caller must close the plan.
func Load(request Request) (*Plan, error) {
	l := &loader{Request: request, valueFiles: new(valueFiles)}
	var err error
	l.quirks, err = quirks.Load()
	l.problems.Collect(err)
	l.problems.Collect(l.Metrics.check())
	plan := &Plan{}
	switch {
	case (l.Recipe == "") == (l.Site == ""):
		l.problems.Add(problem.Position{}, "give either a recipe or a site", "pass --recipe FILE or --site FILE, or run in the folder of your aicr.yaml; aicr init writes files to start from")
	case l.Site != "":
		plan = l.loadSite()
	default:
		if cluster := l.loadRecipe(l.Recipe, problem.Flag("recipe"), choice{l.Profile, problem.Flag("profile")}); cluster != nil {
			cluster.Dir, cluster.Input, cluster.Selected = ".", "the recipe", true
			l.applyFlags(cluster)
			plan.Clusters = []*Cluster{cluster}
		}
	}
	return plan, l.problems.Err()
}

// Close releases the folders that the input is read from.
func (p *Plan) Close() {
	for _, cluster := range p.Clusters {
		cluster.Inputs.Close()
	}
}

// Selected returns the clusters whose bundles are to be made.
func (p *Plan) Selected() []*Cluster {
	return slices.DeleteFunc(slices.Clone(p.Clusters), func(c *Cluster) bool { return !c.Selected })
}

// loader goes on as far as it can, to report all problems at once.
type loader struct {
	Request
	quirks quirks.Table
	// The clusters of a site mostly read the same files, which are parsed once.
	registries parallel.Memo[string, registry.Registry]
	catalogs   parallel.Memo[string, *recipe.Catalog]
	valueFiles *valueFiles
	problems   problem.List
}

// applyFlags is the last step for a cluster. Its own scheduling, if any, wins over the flags'.
func (l *loader) applyFlags(cluster *Cluster, own ...scheduling.Flags) {
	var err error
	cluster.scheduling, err = scheduling.Parse(append([]scheduling.Flags{l.Scheduling}, own...)...)
	l.problems.Collect(err)
	if cluster.Entry == nil {
		l.problems.Collect(cluster.applyValueFlags(l.Values))
	}
	for _, component := range cluster.Components {
		l.problems.Collect(component.decideEnabled(cluster.Rules))
	}
	l.problems.Collect(cluster.checkPresence())
	l.problems.Collect(cluster.settleFacts(l.quirks))
	l.planImages(cluster)
	l.problems.Collect(cluster.scopeMetrics(l.Metrics))
}
