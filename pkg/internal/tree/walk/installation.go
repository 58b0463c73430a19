package walk

import (
	"cmp"
	"path"
	"strings"
)

// An installation is one of the Argo CDs that a repository serves. Each has its own names for Applications,
// projects and clusters. The first has no name, and is the only one unless a search for roots sets some apart.

// origin is what the seeds of one installation have in common: a chart's value file, or else their folder.
func (s seed) origin() string { return cmp.Or(s.values, path.Dir(s.file)) }

// installationOf names the installation after the seed's origin: prod for values-prod.yaml, and clusters-prod for clusters/prod.
func (d *descent) installationOf(s seed) string {
	switch {
	case !d.apart[s.origin()]:
		return ""
	case s.values != "":
		name := strings.TrimSuffix(path.Base(s.values), path.Ext(s.values))
		return cmp.Or(strings.TrimLeft(strings.TrimPrefix(name, "values"), "-_."), name)
	case s.origin() == ".":
		return "top"
	}
	return strings.ReplaceAll(s.origin(), "/", "-")
}

// setApart gives one of two Applications of one name an installation of its own, from the next pass on. It
// prefers a root to what lies deeper, which belongs to a larger tree. Seeds of one origin cannot be told apart.
func (p *pass) setApart(first, second *App) {
	if first.Parent == nil && second.Parent != nil {
		first, second = second, first
	}
	if origin := p.roots[second.seed].origin(); origin != p.roots[first.seed].origin() {
		p.apart[origin] = true
	}
}

// install puts an Application that follows from a seed into that seed's installation, and on its cluster.
func (p *pass) install(app *App, seed int) {
	if app.seed, app.Installation = seed, p.installationOf(p.roots[seed]); app.Installation != "" {
		app.Name += "@" + app.Installation
	}
	app.cluster = p.directoryOf(app.Installation).place(app.Spec.Destination)
}

// OwnName is the name by which its Argo CD knows the Application.
func (a *App) OwnName() string { return a.Definition.Name }

// IsCalled accepts the name with or without the installation.
func (a *App) IsCalled(name string) bool { return name == a.Name || name == a.OwnName() }

// Cluster names the cluster that receives the Application's objects, in one way however Applications name it.
func (a *App) Cluster() string { return a.qualified(a.cluster.label) }

// HomeCluster is Cluster for the one on which the Application's Argo CD runs.
func (a *App) HomeCluster() string { return a.qualified(inCluster) }

func (a *App) qualified(cluster string) string {
	if a.Installation == "" {
		return cluster
	}
	return cluster + " (" + a.Installation + ")"
}
