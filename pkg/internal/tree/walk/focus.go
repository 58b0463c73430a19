package walk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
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
		return s.Chart != "" || s.Helm != nil || !checkout.IsOwn(s.RepoURL) || has(checkout.FS, path.Join(s.Path, helmchart.MetadataFile))
	}
	switch {
	case f.clusters[app.Cluster()] || slices.Contains(f.names, app.Name):
		return renderFully
	case app.Parent != nil && app.Cluster() != (application.Destination{Server: application.InCluster}).Cluster():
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
	missing := slices.Clone(f.names)
	for _, app := range tree.Apps {
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == app.Name })
		if !app.isListed && len(app.asks) > 0 {
			f.clusters[app.Cluster()] = true
		}
		if !app.isListed && (len(app.asks) > 0 || app.usesSettings || app.Set != nil) {
			f.home = follow
		}
	}
	if len(missing) > 0 && f.isGuessing {
		f.isGuessing = false
		return true
	} else if len(missing) > 0 {
		f.home, f.abroad = follow, f.home
	}
	return f.home != home || f.abroad != abroad || len(f.clusters) != clusters
}

// WalkChanges is Walk for two states, but renders charts only for the clusters on which an Application
// differs between them. The others' are listed. A state before the first root gives an empty tree.
func (w *Walker) WalkChanges(ctx context.Context, old, current *Checkout) (before, after *Tree, err error) {
	ctx, release := worker.Together(ctx)
	defer release()
	shared := following()
	newer, err := w.start(ctx, current, shared)
	if err != nil {
		return nil, nil, err
	}
	older, err := w.start(ctx, old, shared)
	if old.clone.base != nil && errors.Is(err, errNoRoots) {
		newer.focus = focusOn(nil)
		after, err = newer.settle(ctx)
		return new(Tree), after, err
	} else if err != nil {
		return nil, nil, err
	}
	for count := -1; count < len(shared.clusters); {
		count = len(shared.clusters)
		if before, err = older.settle(ctx); err == nil {
			after, err = newer.settle(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(shared.clusters, differingClusters(before, after))
	}
	return before, after, nil
}

func differingClusters(before, after *Tree) map[string]bool {
	type state struct{ cluster, digest string }
	balance := map[state]int{}
	for sign, tree := range map[int]*Tree{-1: before, 1: after} {
		for _, app := range tree.Apps {
			balance[state{app.Cluster(), app.digest()}] += sign
		}
	}
	clusters := map[string]bool{}
	for state, count := range balance {
		if count != 0 {
			clusters[state.cluster] = true
		}
	}
	return clusters
}

// digest identifies all that decides what the Application deploys, given its cluster's APIs.
func (a *App) digest() string {
	text := fmt.Appendln(nil, a.Namespace, a.Name, a.Spec.digest, a.inputs, a.Remarks())
	for _, object := range a.Objects {
		if a.Sources()[object.Source].Chart == "" {
			document, _ := object.YAML() // what cannot be written fails the comparison
			text = append(text, document...)
		}
	}
	return filetree.Sum(text)
}
