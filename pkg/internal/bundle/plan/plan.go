// Package plan works out what is asked for: the clusters, and for each its
// components in order with their values. It fetches nothing and knows no deployer.
package plan

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Request names the input. Its fields mirror flags of aicr bundle.
type Request struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
	// Clusters, if not empty, selects these of the site.
	Clusters []string
	DataDir  string
	// DataDirs are layers, the later winning.
	DataDirs []string
	// Profile is name=value, for a recipe that is composed from an overlay.
	Profile string
	Metrics Metrics
	// Values are for a recipe only.
	Values     ValueFlags
	Scheduling scheduling.Flags
}

// Metrics widen what Prometheus collects, beyond what the registry says that components read.
type Metrics struct {
	Series, Namespaces []string
}

// LeavesAlone reports whether a file of the output belongs to a cluster that is not selected.
func (r Request) LeavesAlone(name string) bool {
	rest, inCluster := strings.CutPrefix(name, site.ClustersDir+"/")
	cluster, _, _ := strings.Cut(rest, "/")
	return inCluster && len(r.Clusters) > 0 && !slices.Contains(r.Clusters, cluster)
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
	if l.DataDir == "" && len(l.DataDirs) > 0 {
		l.DataDir = l.DataDirs[0]
	}
	plan := &Plan{}
	switch {
	case (l.Recipe == "") == (l.Site == ""):
		l.problems.Add(problem.Position{}, "give either a recipe or a site", "pass --recipe FILE or --site FILE; aicr init writes a recipe to start from")
	case l.Site != "":
		plan = l.loadSite()
	default:
		if cluster := l.loadRecipe(l.Recipe, problem.Flag("recipe")); cluster != nil {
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
	quirks map[string]quirks.Quirk
	// The clusters of a site mostly read the same files, which are parsed once.
	registries parallel.Memo[string, registry.Registry]
	valueFiles *valueFiles
	problems   problem.List
}

// loadRecipe returns nil for a recipe that cannot be read at all.
func (l *loader) loadRecipe(name string, at problem.Position) *Cluster {
	file, err := input.Load(name, l.Stdin)
	if !l.problems.CollectAt(at, err) {
		return nil
	}
	parsed, err := recipe.Parse(file.Name, file.Text)
	if l.problems.Collect(err); parsed == nil {
		return nil
	}
	return l.newCluster(parsed, filetree.Sum(file.Text), filepath.Dir(name))
}

func (l *loader) newCluster(parsed *recipe.Recipe, recipeSum, recipeDir string) *Cluster {
	inputs, err := input.Open(l.DataDir, recipeDir)
	if !l.problems.Collect(err) {
		return nil
	}
	inputs.Record("recipe", recipeSum)
	cluster := &Cluster{Recipe: parsed, Inputs: inputs, registry: l.loadRegistry(inputs), valueFiles: l.valueFiles, byName: map[string]*Component{}}
	parsed.Fill(cluster.registry)
	ordered, err := parsed.Ordered()
	l.problems.Collect(err)
	for _, stated := range ordered {
		component := &Component{Component: stated, entry: cluster.registry[stated.Name]}
		component.pin.Version, component.pin.Place = stated.Pin()
		component.pin.InData = l.isData(component.pin.Place.File, parsed)
		if stated.Shape().IsChart() {
			component.Quirk = l.quirks[component.ChartName()]
		}
		cluster.Components, cluster.byName[stated.Name] = append(cluster.Components, component), component
	}
	return cluster
}

func (l *loader) loadRegistry(inputs *input.Folders) (loaded registry.Registry) {
	if !inputs.Has(registry.FileName) {
		return nil
	}
	file, err := inputs.Read(registry.FileName)
	if err == nil {
		loaded, err = l.registries.Do(file.Name, func() (registry.Registry, error) { return registry.Load(inputs) })
	}
	l.problems.Collect(err)
	return loaded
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
		l.problems.Collect(component.decideEnabled())
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
