package walk

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// An installation is one of the Argo CDs that a repository serves. Each has its own names for Applications,
// projects and clusters. The first has no name, and is the only one unless a search for roots sets some apart.

// origin is what the seeds of one installation have in common: a chart's value file, or else their folder.
func (s seed) origin() string { return cmp.Or(s.values, path.Dir(s.file)) }

// installationOf names the installation after what sets the seed apart: prod for values-prod.yaml, and clusters-prod for clusters/prod.
func (d *descent) installationOf(s seed) string {
	var name string
	switch origin := d.apartBy(s); origin {
	case "":
	case s.values:
		name = strings.TrimSuffix(path.Base(s.values), path.Ext(s.values))
		name = cmp.Or(strings.TrimLeft(strings.TrimPrefix(name, "values"), "-_."), name)
	case ".":
		name = "top"
	default:
		name = strings.ReplaceAll(origin, "/", "-")
	}
	if newer, isRenamed := d.renamed[name]; isRenamed {
		return newer
	}
	return name
}

// wholly follows a folder that is apart with all below it.
const wholly = "/..."

// apartBy returns the seed's origin, or else the nearest folder around it, that is set apart.
func (d *descent) apartBy(s seed) string {
	if d.apart[s.origin()] {
		return s.origin()
	}
	for dir := path.Dir(s.file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if d.apart[dir+wholly] {
			return dir
		}
	}
	return ""
}

// setApart gives one of two Applications of one name an installation of its own, from the next pass on. It
// prefers a root to what lies deeper, which belongs to a larger tree. Seeds of one origin cannot be told apart.
func (p *pass) setApart(first, second *App) {
	if first.Parent == nil && second.Parent != nil {
		first, second = second, first
	}
	stays, goes := p.roots[first.seed].origin(), p.roots[second.seed].origin()
	if stays == goes {
		return
	}
	// Where folders mirror each other, as dev/apps and prod/apps do, the Argo CD is that of all prod.
	mirror, top := stays, goes
	for path.Base(mirror) == path.Base(top) && path.Dir(top) != "." {
		mirror, top = path.Dir(mirror), path.Dir(top)
	}
	if _, holdsBoth := below(top, stays); top != goes && !holdsBoth && p.roots[second.seed].values == "" {
		goes = top + wholly
	}
	p.apart[goes] = true
}

// allowsAnyNamespace reports whether a project among the roots takes Applications from other namespaces than Argo CD's.
func (p *pass) allowsAnyNamespace() bool {
	return slices.ContainsFunc(p.roots, func(s seed) bool {
		return slices.ContainsFunc(s.Objects, func(o Object) bool {
			return o.IsArgo("AppProject") && len(yamldoc.Items(o.Whole().Place.Node, "spec", "sourceNamespaces")) > 0
		})
	})
}

// install puts an Application that follows from a seed into that seed's installation, and on its cluster.
func (p *pass) install(app *App, seed int) {
	if app.seed, app.Installation = seed, p.installationOf(p.roots[seed]); app.Installation != "" {
		app.Name += "@" + app.Installation
		app.isApartByName = p.apartBy(p.roots[seed]) != p.roots[seed].values
	}
	app.cluster = p.directoryOf(app.Installation).place(app.Spec.Destination)
}

// Namesake is an Application that has the name of another.
type Namesake struct{ App, Other *App }

// Namesakes returns one for each installation of which the only sign is a repeated name, which may as well be a mistake.
func (t *Tree) Namesakes() []Namesake {
	byName, isTold := map[string][]*App{}, map[string]bool{}
	for _, app := range t.Apps {
		byName[app.OwnName()] = append(byName[app.OwnName()], app)
	}
	var found []Namesake
	for _, app := range t.Apps {
		if !app.isApartByName || isTold[app.Installation] {
			continue
		}
		named := byName[app.OwnName()]
		if i := slices.IndexFunc(named, func(other *App) bool { return other.Installation != app.Installation }); i >= 0 {
			found, isTold[app.Installation] = append(found, Namesake{App: app, Other: named[i]}), true
		}
	}
	return found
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
