package plan

import (
	"maps"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// Stated returns the values that files give a component, before any flag that names a path. They include enabled, if a file has it.
func (c *Cluster) Stated(component *Component) *values.Value {
	stated := c.stack(component).ofFiles
	for _, step := range c.switchLayers(component) {
		if step.name != "--set" {
			stated = values.Merge(stated, step.values)
		}
	}
	return stated
}

// FlagPaths returns, by flag, the dotted paths of the component's values to which the registry lets it write.
func (c *Component) FlagPaths() map[string][]string {
	paths := scheduling.PathsOf(c.entry)
	if server := c.entry.Telemetry.Server; server != nil {
		paths["runtime-metrics-series"], paths["runtime-metrics-namespace"] = []string{server.ScrapeClassesPath}, server.NamespaceSelectorPaths
	}
	maps.DeleteFunc(paths, func(_ string, dotted []string) bool { return len(dotted) == 0 })
	return paths
}

// SiteFlags returns the flags that would say what the site does of a cluster's bundle, values aside. Outside a site there are none.
func (p *Plan) SiteFlags(cluster *Cluster) map[string][]string {
	entry := cluster.Entry
	if entry == nil {
		return nil
	}
	flags := entry.Scheduling.Typed()
	flags["image-mirror"] = slices.Clone(entry.ImageMirrors)
	for flag, value := range map[string]string{
		"repo": p.Site.Repo.URL, "revision": p.Site.Repo.Revision, "repo-path": path.Join(p.Site.Repo.Path, cluster.Dir), "profile": entry.Profile,
		"argocd-destination-name": entry.Destination.Name, "argocd-destination-server": entry.Destination.Server,
		"app-name": entry.Name + "-", "argocd-name-prefix": entry.Name + "-",
	} {
		if value != "" {
			flags[flag] = []string{value}
		}
	}
	if p.Site.OrderedUpgrades {
		flags["argocd-ordered-upgrades"] = []string{"true"}
	}
	return flags
}
