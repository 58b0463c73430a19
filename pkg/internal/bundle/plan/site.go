package plan

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// loadSite plans each cluster, selected or not: names and pins are checked across all.
func (l *loader) loadSite() *Plan {
	file, err := input.Load(l.Site, l.Stdin)
	if !l.problems.CollectAt(problem.Flag("site"), err) {
		return &Plan{}
	}
	loaded, err := site.Load(file)
	if l.problems.Collect(err); loaded == nil {
		return &Plan{}
	}
	catalog := sync.OnceValues(func() (*recipe.Catalog, error) { return recipe.LoadCatalog(cmp.Or(l.DataDir, loaded.Resolve("."))) })
	plan := &Plan{Site: loaded}
	for i := range loaded.Clusters {
		entry := &loaded.Clusters[i]
		var cluster *Cluster
		if entry.Recipe != "" {
			cluster = l.loadRecipe(loaded.Resolve(entry.Recipe), entry.Place.At("recipe"))
		} else if entry.HasOneOrigin() {
			cluster = l.composeRecipe(catalog, entry, loaded.Resolve("."))
		}
		if cluster == nil {
			continue
		}
		cluster.Entry, cluster.Dir, cluster.Input = entry, path.Join(site.ClustersDir, entry.Name), inputOf(loaded, entry)
		cluster.Selected = len(l.Clusters) == 0 || slices.Contains(l.Clusters, entry.Name)
		l.problems.Collect(cluster.applyEntry(loaded))
		l.applyFlags(cluster, entry.Scheduling)
		plan.Clusters = append(plan.Clusters, cluster)
	}
	for _, name := range l.Clusters {
		_, err := loaded.Find(name)
		l.problems.CollectAt(problem.Flag("cluster"), err)
	}
	if len(plan.Clusters) == len(loaded.Clusters) {
		l.problems.Collect(plan.checkPins())
	}
	return plan
}

func inputOf(s *site.Site, entry *site.Cluster) string {
	if entry.Recipe != "" && !filepath.IsAbs(entry.Recipe) {
		return fmt.Sprintf("the cluster %s in %s or its recipe %s", entry.Name, s.Name(), entry.Recipe)
	}
	return fmt.Sprintf("the cluster %s in %s", entry.Name, s.Name())
}

func (l *loader) composeRecipe(load func() (*recipe.Catalog, error), entry *site.Cluster, siteDir string) *Cluster {
	catalog, err := load()
	if !l.problems.Collect(err) {
		return nil
	}
	var composed *recipe.Recipe
	var warnings []string
	at := entry.Place.At("overlay")
	if entry.Overlay != "" {
		composed, err = catalog.Chain(entry.Overlay)
	} else {
		at = entry.Place.At("criteria")
		composed, warnings, err = catalog.Match(*entry.Criteria)
	}
	if !l.problems.CollectAt(at, err) {
		return nil
	}
	text, err := yamldoc.Encode("", composed)
	l.problems.Collect(err)
	cluster := l.newCluster(composed, filetree.Sum(text), siteDir)
	if cluster != nil {
		cluster.warnings = warnings
	}
	return cluster
}
