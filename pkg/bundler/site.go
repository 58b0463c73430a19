package bundler

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// clustersDir holds a bundle for each cluster of a site.
const clustersDir = "clusters"

func (r *run) siteName() string { return filepath.Base(r.site.Place.File) }

// loadSite makes a job for each cluster, selected or not: names and pins are checked across all.
func (r *run) loadSite() {
	r.refuseFlagsOfOneBundle()
	file, err := input.Load(r.Site, r.Stdin)
	if !r.problems.CollectAt(problem.Flag("site"), err) {
		return
	}
	r.site, err = site.Load(file)
	if r.problems.Collect(err); r.site == nil {
		return
	}
	settings, repo := r.ArgoCD, r.site.Repo
	settings.Repo, settings.Revision, settings.RepoPath = cmp.Or(settings.Repo, repo.URL), cmp.Or(settings.Revision, repo.Revision), cmp.Or(settings.RepoPath, repo.Path)
	r.completeArgoCD(settings)

	catalog := sync.OnceValues(func() (*recipe.Catalog, error) {
		return recipe.LoadCatalog(cmp.Or(r.DataDir, r.site.Resolve(".")))
	})
	for i := range r.site.Clusters {
		cluster := &r.site.Clusters[i]
		var j *job
		if cluster.Recipe != "" {
			j = r.loadJob(r.site.Resolve(cluster.Recipe), cluster.Place.At("recipe"), cluster)
		} else if cluster.HasOneOrigin() {
			j = r.composeJob(catalog, cluster)
		}
		if j != nil {
			r.jobs = append(r.jobs, j)
		}
	}
	for _, name := range r.Clusters {
		r.findCluster(name, problem.Flag("cluster"))
	}
	if len(r.jobs) == len(r.site.Clusters) {
		r.checkPins()
	}
}

// refuseFlagsOfOneBundle keeps a site's settings in its file, where the next run finds them.
func (r *run) refuseFlagsOfOneBundle() {
	if r.Deployer == deployHelm {
		r.problems.Add(problem.Flag("deployer"), "a site needs Argo CD", "use argocd or argocd-terraform")
	}
	if len(r.ValueFiles)+len(r.Set)+len(r.SetString)+len(r.SetJSON)+len(r.Unset) > 0 {
		r.problems.Add(problem.Flag("site"), "a site takes no --set, --set-string, --set-json, --values or --unset", "use a cluster's values, enable and disable")
		r.ValueFiles, r.Set, r.SetString, r.SetJSON, r.Unset = nil, nil, nil, nil, nil
	}
	if r.ArgoCD.DestinationName+r.ArgoCD.DestinationServer+r.ArgoCD.NamePrefix != "" {
		r.problems.Add(problem.Flag("site"), "a site takes no destination or name prefix from flags", "they follow from each cluster's destination and name")
	}
}

func (r *run) composeJob(load func() (*recipe.Catalog, error), cluster *site.Cluster) *job {
	catalog, err := load()
	if !r.problems.Collect(err) {
		return nil
	}
	var composed *recipe.Recipe
	var warnings []string
	at := cluster.Place.At("overlay")
	if cluster.Overlay != "" {
		composed, err = catalog.Chain(cluster.Overlay)
	} else {
		at = cluster.Place.At("criteria")
		composed, warnings, err = catalog.Match(*cluster.Criteria)
	}
	if !r.problems.CollectAt(at, err) {
		return nil
	}
	text, err := yamldoc.Encode("", composed)
	r.problems.Collect(err)
	j := r.newJob(composed, filetree.Sum(text), r.site.Resolve("."), cluster)
	if j != nil {
		j.warnings = append(j.warnings, warnings...)
	}
	return j
}

func (r *run) findCluster(name string, at problem.Position) *site.Cluster {
	var known []string
	for i, cluster := range r.site.Clusters {
		if cluster.Name == name {
			return &r.site.Clusters[i]
		}
		known = append(known, cluster.Name)
	}
	r.problems.Add(at, fmt.Sprintf("unknown cluster %q", name), problem.Suggest(name, known))
	return nil
}

func (r *run) checkPins() {
	known := map[string]bool{}
	for _, j := range r.jobs {
		for _, p := range j.all {
			known[p.Name] = true
		}
	}
	for _, name := range sortedKeys(r.site.Pins.Versions) {
		if !known[name] {
			r.problems.Add(r.site.Pins.Place.Field("versions").At(name), fmt.Sprintf("no cluster has a component %q", name), problem.Suggest(name, sortedKeys(known)))
		}
	}
}

// applyCluster lays a cluster's settings, and the site's pins, over its recipe.
func (j *job) applyCluster() {
	r, cluster := j.run, j.cluster
	j.argo.RepoPath, j.argo.AppName, j.argo.NamePrefix = path.Join(r.argo.RepoPath, j.dir()), cluster.Name+"-"+r.argo.AppName, cluster.Name+"-"
	j.argo.DestinationServer, j.argo.DestinationName = cluster.Destination.Server, cluster.Destination.Name
	if naming.CheckApplication(cluster.Name) == nil {
		r.problems.CollectAt(cluster.Place.At("name"), naming.CheckApplication(j.argo.AppName))
	}
	if r.site.Projects && cluster.Name == r.argo.Project {
		r.problems.Add(cluster.Place.At("name"), "the cluster's AppProject would replace "+r.argo.Project+", which the roots use", "rename the cluster")
	}
	for _, name := range sortedKeys(cluster.Values) {
		if p := j.find(name, cluster.Place.Field("values").At(name)); p != nil {
			p.siteValues = values.Merge(p.siteValues, cluster.Values[name])
		}
	}
	for _, name := range sortedKeys(cluster.Namespaces) {
		at := cluster.Place.Field("namespaces").At(name)
		if p := j.find(name, at); r.problems.CollectAt(at, naming.CheckNamespace(cluster.Namespaces[name])) && p != nil {
			p.Namespace = cluster.Namespaces[name]
		}
	}
	j.eachListed("enable", cluster.Enable, func(p *part, at problem.Position) { p.setSwitch(true, at) })
	j.eachListed("disable", cluster.Disable, func(p *part, at problem.Position) {
		if on, _ := p.switched.Bool(); on {
			r.problems.Add(at, p.Name+" is both enabled and disabled", "keep one")
		}
		p.setSwitch(false, at)
	})
	j.eachListed("hold", cluster.Hold, func(p *part, _ problem.Position) { p.ArgoCD.Held = true })
	for _, p := range j.all {
		p.applyPin()
		if p.ArgoCD.Cluster != "" {
			if host := r.findCluster(p.ArgoCD.Cluster, p.ArgoCD.Place.At("cluster")); host != nil && p.ArgoCD.Destination == (application.Target{}) {
				p.ArgoCD.Destination, p.ArgoCD.Cluster = host.Destination, ""
			}
		}
		// Dependencies come first, so this reaches dependants of dependants.
		p.ArgoCD.Held = p.ArgoCD.Held || slices.ContainsFunc(p.DependencyRefs, func(name string) bool { return j.byName[name] != nil && j.byName[name].ArgoCD.Held })
	}
}

func (j *job) eachListed(field string, names []string, apply func(*part, problem.Position)) {
	for i, name := range names {
		at := j.cluster.Place.AtItem(field, i)
		if p := j.find(name, at); p != nil {
			apply(p, at)
		}
	}
}

func (p *part) applyPin() {
	pins := p.job.run.site.Pins
	version, pinned := pins.Versions[p.Name]
	at := pins.Place.Field("versions").At(p.Name)
	problems := &p.job.run.problems
	switch shape := p.Shape(); {
	case !pinned:
	case shape == recipe.RepositoryChart:
		if problems.CollectAt(at, helmchart.CheckExact(p.Name, version, address.IsOCI(p.Source))) {
			p.Version = version
		}
	case shape == recipe.GitChart || shape == recipe.GitKustomization:
		if problems.CollectAt(at, naming.CheckRevision(version)) {
			p.Tag, p.Version = version, ""
		}
	default:
		problems.Add(at, p.Name+" comes from local files, which have no version to pin", "remove the pin")
	}
}
