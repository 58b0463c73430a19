// Package plan works out what is asked for: the clusters, and for each its
// components in order with their values. It fetches nothing and knows no deployer.
package plan

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Plan is one cluster for a recipe, or all the clusters of a site.
type Plan struct {
	// Site is nil for a recipe.
	Site     *site.Site
	Clusters []*Cluster

	// file is the recipe or the site.
	file     string
	dataDirs []string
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
	plan.file, plan.dataDirs = cmp.Or(l.Site, l.Recipe), l.DataDirs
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
