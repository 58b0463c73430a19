package walk

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// effort is how far the walk takes an Application.
type effort int

const (
	// list leaves it as its parent defines it.
	list effort = iota
	// follow resolves it, and renders it if that may lead to more of the tree.
	follow
	renderFully
)

// focus decides which Applications are rendered. It widens as passes show what the wanted ones depend on.
type focus struct {
	names    []string
	clusters map[string]bool
	// home is the effort for other Applications on Argo CD's own cluster, and abroad that for the rest.
	home, abroad effort
	// isGuessing is true while only those parents are read whose folder is named in a wanted name, as a site's clusters are.
	isGuessing bool
}

// focusOn wants every Application if there are no names.
func focusOn(names []string) focus {
	if len(names) == 0 {
		return focus{home: renderFully, abroad: renderFully}
	}
	return focus{names: names, clusters: map[string]bool{}, isGuessing: true}
}

func following() focus { return focus{clusters: map[string]bool{}, home: follow, abroad: follow} }

func (f *focus) effortFor(app *App, checkout *Checkout) effort {
	isChart := func(s Source) bool {
		return s.Chart != "" || s.Helm != nil || !checkout.IsOwn(s.RepoURL) || filetree.Exists(checkout.FS, path.Join(s.Path, helmchart.MetadataFile))
	}
	switch {
	case f.clusters[app.Cluster()] || slices.ContainsFunc(f.names, app.IsCalled):
		return renderFully
	case app.Parent != nil && app.Cluster() != app.HomeCluster():
		return f.abroad
	case f.home == list && f.isGuessing && app.Parent != nil && !slices.ContainsFunc(app.Sources(), f.suggests):
		return list
	case f.home == list && !slices.ContainsFunc(app.Sources(), isChart):
		return follow
	}
	return f.home
}

func (f *focus) suggests(source Source) bool {
	return slices.ContainsFunc(f.names, func(name string) bool { return strings.HasPrefix(name, path.Base(source.Path)+"-") })
}

// widen reports whether the next pass will render more.
func (f *focus) widen(tree *Tree) bool {
	if f.abroad == renderFully {
		return false
	}
	home, abroad, clusters := f.home, f.abroad, len(f.clusters)
	isMissing := slices.ContainsFunc(f.names, tree.mayHide)
	for _, app := range tree.Apps {
		if !app.isListed && len(app.asks) > 0 {
			f.clusters[app.Cluster()] = true
		}
		if !app.isListed && (len(app.asks) > 0 || app.usesSettings || app.Set != nil) {
			f.home = follow
		}
	}
	if isMissing && f.isGuessing {
		f.isGuessing = false
		return true
	} else if isMissing {
		f.home, f.abroad = follow, f.home
	}
	return f.home != home || f.abroad != abroad || len(f.clusters) != clusters
}

// mayHide is true until the Application is found, and for a name without an installation until it is found in each.
func (t *Tree) mayHide(name string) bool {
	has := map[string]bool{}
	for _, app := range t.Apps {
		if app.Name == name && app.Installation != "" {
			return false
		}
		has[app.Installation] = has[app.Installation] || app.IsCalled(name)
	}
	return slices.Contains(slices.Collect(maps.Values(has)), false)
}
