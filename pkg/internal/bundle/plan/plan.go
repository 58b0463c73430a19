// Package plan works out what is asked for: the clusters, and for each its
// components in order with their values. It fetches nothing and knows no deployer.
package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Plan is one cluster for a recipe, or all the clusters of a site.
type Plan struct {
	// Site is nil for a recipe.
	Site     *site.Site
	Clusters []*Cluster
	// Overrides is the file of that flag, and Catalogues are the pins of the data that came from Git.
	Overrides  site.Pins
	Catalogues []fetch.Pin

	// file is the recipe, the site or the overrides.
	file       string
	isComposed bool
	// fetched are those of dataDirs that came from Git.
	dataDirs, fetched []string
}

// Load reads the input. Beside an error it returns as much of the plan as
// there is, so that later steps can report their problems in the same run.
// The caller must close the plan.
func Load(request Request) (*Plan, error) {
	request.DataDirs = request.Layers()
	l := &loader{Request: request, valueFiles: new(valueFiles)}
	var err error
	l.quirks, err = quirks.Load()
	l.problems.Collect(err)
	l.problems.Collect(l.Metrics.check())
	plan := &Plan{}
	switch {
	case (l.Recipe == "") == (l.Site == "") && !l.IsComposed():
		l.problems.Add(problem.Position{}, "give either a recipe or a site", "pass --recipe FILE or --site FILE, or run in the folder of your aicr.yaml; aicr init writes files to start from")
	case l.Site != "":
		plan = l.loadSite()
	default:
		plan = l.loadOne()
	}
	plan.file, plan.dataDirs, plan.fetched, plan.Catalogues = cmp.Or(l.Site, l.Recipe, l.Overrides), l.DataDirs, l.fetched, l.catalogues
	plan.isComposed = l.IsComposed()
	return plan, l.problems.Err()
}

// loadOne plans the only cluster of a recipe, or of criteria.
func (l *loader) loadOne() *Plan {
	plan := &Plan{}
	var cluster *Cluster
	if l.IsComposed() {
		cluster = l.compose(l.DataDirs, recipe.Query{Criteria: l.Criteria, Overlay: l.Overlay, Profile: l.Profile}, problem.Flag("data"), "")
	} else {
		cluster = l.loadRecipe(l.Recipe, problem.Flag("recipe"), choice{l.Profile, problem.Flag("profile")})
	}
	if cluster == nil {
		return plan
	}
	cluster.Dir, cluster.Input, cluster.Selected = ".", "the recipe", true
	if l.IsComposed() && l.Overrides != "" {
		cluster.Input = "the file of overrides"
	}
	if plan.Clusters = []*Cluster{cluster}; l.Overrides != "" && l.problems.CollectAt(problem.Flag("overrides"), plan.Overrides.Load(l.Overrides)) {
		l.problems.Collect(problem.Join(cluster.applyOverrides(plan.Overrides), plan.checkShared()))
	}
	l.applyFlags(cluster)
	return plan
}

// Close releases the folders that the input is read from.
func (p *Plan) Close() {
	for _, cluster := range p.Clusters {
		cluster.Inputs.Close()
	}
}

// Short names a file of a catalogue that was fetched by its path from there. The cache's own is long, and says nothing.
func (p *Plan) Short(file string) string {
	for _, dir := range p.fetched {
		if within, isWithin := strings.CutPrefix(file, dir+string(filepath.Separator)); isWithin {
			return "catalogue:" + filepath.ToSlash(within)
		}
	}
	return file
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
	records    parallel.Memo[[2]string, upgrades.Records]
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
