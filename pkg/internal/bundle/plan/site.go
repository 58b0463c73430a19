package plan

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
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
	if l.Profile != "" {
		l.problems.Add(problem.Flag("profile"), "a site's clusters choose their own profiles", "set profile in the cluster's entry")
	}
	layers := l.DataDirs
	if len(layers) == 0 {
		layers = []string{loaded.Resolve(".")}
	}
	plan := &Plan{Site: loaded}
	for i := range loaded.Clusters {
		entry := &loaded.Clusters[i]
		var cluster *Cluster
		switch {
		case entry.Recipe != "":
			cluster = l.loadRecipe(loaded.Resolve(entry.Recipe), entry.Place.At("recipe"), choice{entry.Profile, entry.Place.At("profile")})
		case !entry.HasOneOrigin():
		case entry.Overlay != "":
			cluster = l.compose(layers, recipe.Query{Overlay: entry.Overlay, Profile: entry.Profile}, entry.Place.At("overlay"), loaded.Resolve("."))
		default:
			cluster = l.compose(layers, recipe.Query{Criteria: *entry.Criteria, Profile: entry.Profile}, entry.Place.At("criteria"), loaded.Resolve("."))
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
		l.problems.Collect(plan.checkShared())
	}
	return plan
}

func inputOf(s *site.Site, entry *site.Cluster) string {
	if entry.Recipe != "" && !filepath.IsAbs(entry.Recipe) {
		return fmt.Sprintf("the cluster %s in %s or its recipe %s", entry.Name, s.Name(), entry.Recipe)
	}
	return fmt.Sprintf("the cluster %s in %s", entry.Name, s.Name())
}
