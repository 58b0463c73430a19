// Package walk finds out what Argo CD will deploy. It starts at a root
// Application and follows the Applications' own fields, as the repo-server
// does, with no cluster: it discovers Applications among objects, resolves
// what each would render, and renders that.
package walk

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Options stand in for what Argo CD would ask the cluster.
type Options struct {
	KubeVersion string
	APIVersions []string
	// HelmBinary, if set, renders charts instead of the built-in Helm.
	HelmBinary string
	// DetectUnstable renders each chart again, to find what differs from render to render.
	DetectUnstable bool
	// DropCRDSchemas forgets the schemas of CRDs, which take most of a tree's memory.
	DropCRDSchemas bool
	// Skip, if set, picks Applications that are listed but not rendered.
	Skip func(*App) bool
}

// Walker walks trees, and does the work they have in common once.
type Walker struct {
	fetcher *fetch.Client
	options Options

	charts    parallel.Memo[string, filetree.Tree]
	renders   parallel.Memo[string, []Object]
	documents parallel.Memo[string, []manifest.Object]
}

// New returns a walker that gets upstream charts and other repositories from fetcher.
func New(fetcher *fetch.Client, options Options) *Walker {
	return &Walker{fetcher: fetcher, options: options}
}

// Tree is all that follows from a root file.
type Tree struct {
	Checkout *Checkout
	// Apps lists each parent before its children, and those by wave and name.
	Apps []*App
	// RootObjects are what the root file holds.
	RootObjects []Object

	crds map[kindOnCluster]manifest.Object
}

// Walk fails only if it is cancelled, or must stop a render. What goes wrong in
// an Application is recorded there. A tree past the limits is cut down to its roots, which say so.
func (w *Walker) Walk(ctx context.Context, checkout *Checkout) (*Tree, error) {
	ctx, release := worker.Together(ctx)
	defer release()
	d := descent{Walker: w, checkout: checkout, seen: map[[2]string]*App{}}
	roots := discover(nil, checkout.rootObjects, d.seen)
	if err := d.descend(ctx, roots); err != nil {
		for _, root := range roots {
			root.Children, root.Rendering = nil, Rendering{Errors: []error{err}}
		}
	}
	tree := &Tree{Checkout: checkout, RootObjects: checkout.rootObjects}
	tree.add(roots)
	tree.indexCRDs()
	d.renderAll(ctx, tree.offerAPIs())
	tree.indexCRDs()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return tree, nil
}

// discover returns the Applications among objects. One that is its own
// ancestor manages itself, and is no further Application.
func discover(parent *App, objects []Object, seen map[[2]string]*App) []*App {
	var apps []*App
	for _, object := range objects {
		if parent != nil && object.IsArgo("ApplicationSet") {
			parent.NotChecked = append(parent.NotChecked, "the Applications of the ApplicationSet "+object.Name)
		}
		if !object.IsArgo("Application") {
			continue
		}
		app := newApp(parent, object)
		key := [2]string{app.Namespace, app.Name}
		if first := seen[key]; first == nil {
			seen[key] = app
		} else if parent.descendsFrom(first) && reflect.DeepEqual(app.Sources(), first.Sources()) {
			continue
		} else {
			app.DuplicateOf = first
		}
		apps = append(apps, app)
	}
	slices.SortStableFunc(apps, func(a, b *App) int { return cmp.Or(a.Wave-b.Wave, cmp.Compare(a.Name, b.Name)) })
	return apps
}

func (t *Tree) add(apps []*App) {
	for _, app := range apps {
		t.Apps = append(t.Apps, app)
		t.add(app.Children)
	}
}

// offerAPIs returns the Applications whose charts ask whether the cluster has
// an API that the tree itself installs there. Once it has, Argo CD tells them so.
func (t *Tree) offerAPIs() []*App {
	apis := map[string][]string{}
	for _, app := range t.Apps {
		for _, object := range app.Objects {
			apis[app.Cluster()] = append(apis[app.Cluster()], servedBy(object.Object)...)
		}
	}
	var asking []*App
	for _, app := range t.Apps {
		for _, chart := range app.Charts {
			app.treeAPIs = append(app.treeAPIs, helmchart.AsksFor(chart.Files, apis[app.Cluster()])...)
		}
		if slices.Sort(app.treeAPIs); len(app.treeAPIs) > 0 && len(app.Children) == 0 {
			asking = append(asking, app)
		}
	}
	return asking
}

// Incomplete returns an error that names each of apps that failed to render or
// was not wholly checked, or nil.
func Incomplete(apps []*App) error {
	var lines []string
	for _, app := range apps {
		for _, remark := range app.Remarks() {
			if line := app.Name + ": " + strings.ReplaceAll(remark, "\n", "\n "); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}
