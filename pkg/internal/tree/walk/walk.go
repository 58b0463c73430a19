// Package walk finds out what Argo CD will deploy. It starts at the root
// Applications and follows the Applications' own fields, as the repo-server
// does, with no cluster: it discovers Applications among objects, resolves
// what each would render, and renders that.
package walk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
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
	// Outlines keeps of each object only its text and its outline, which takes a fraction of the memory.
	// Whoever reads other nodes must then ask for them, with Object.Whole or Tree.EachObject.
	Outlines bool
	// Skip, if set, picks Applications that are listed but not rendered.
	Skip func(*App) bool
	// Only, if set, names the Applications that are wanted. Others are rendered only as far as these depend on them.
	Only []string
	// Clusters are registered with Argo CD, beside those of the tree's own Secrets. Nil means unknown.
	Clusters []appset.Cluster
	// Progress, if set, is told how many of the Applications found so far are done.
	// It is called from many goroutines, and with no Applications once a walk has ended.
	Progress func(done, found int)
}

// Walker walks trees, and does the work they have in common once.
type Walker struct {
	fetcher *fetch.Client
	options Options

	charts    parallel.Memo[string, *loadedChart]
	specs     parallel.Memo[*yaml.Node, Spec]
	files     parallel.Memo[fileKey, parsedFile]
	valueSets parallel.Memo[string, map[string]any]
	helm4     parallel.Memo[string, bool]
	renders   parallel.Memo[string, []Object]
	documents parallel.Memo[string, []manifest.Object]
}

// New returns a walker that gets upstream charts and other repositories from fetcher.
func New(fetcher *fetch.Client, options Options) *Walker {
	return &Walker{fetcher: fetcher, options: options}
}

// Tree is all that follows from the roots.
type Tree struct {
	Checkout *Checkout
	// Apps lists each parent before its children, and those by wave and name.
	Apps []*App
	// RootObjects are what is applied by hand: the roots, and what stands beside them, by installation.
	RootObjects map[string][]Object
	// Assumptions say what the walk had to guess, and how the user can settle it.
	Assumptions []string

	// seedFiles lists the files from which RootObjects come.
	seedFiles []string
	crds      map[kindOnCluster]manifest.Object
	// wholeCRDs has those that were asked for, by their outlines.
	wholeCRDs parallel.Memo[*yaml.Node, manifest.Object]
}

// Walk fails only if it finds no root, is cancelled, or must stop a render. What goes wrong in
// an Application is recorded there. A tree past the limits is cut down to its roots, which say so.
func (w *Walker) Walk(ctx context.Context, checkout *Checkout) (*Tree, error) {
	ctx, release := worker.Together(ctx)
	defer release()
	d, err := w.start(ctx, checkout, focusOn(w.options.Only))
	if err != nil {
		return nil, err
	}
	return d.settle(ctx)
}

func (t *Tree) add(apps []*App) {
	for _, app := range apps {
		t.Apps = append(t.Apps, app)
		t.add(app.Children)
	}
}

// Unfinished returns the Applications that may have more children than the tree shows.
func (t *Tree) Unfinished() []*App {
	return slices.DeleteFunc(slices.Clone(t.Apps), func(app *App) bool {
		isParent := (app.Parent == nil && app.Set == nil && !app.IsRelease()) || len(app.Children)+len(app.unexpanded)+len(app.failedSets) > 0
		return !isParent || len(app.Errors)+len(app.NotChecked) == 0
	})
}

// Coverage says how many of apps were not wholly checked, or is empty.
func Coverage(apps []*App) string {
	type name struct{ namespace, name string }
	all, unchecked, sets := map[name]bool{}, map[name]bool{}, map[string]bool{}
	for _, app := range apps {
		if all[name{app.Namespace, app.Name}] = true; len(app.NotChecked) > 0 {
			unchecked[name{app.Namespace, app.Name}] = true
		}
		for _, set := range app.unexpanded {
			sets[set+"@"+app.Installation] = true
		}
	}
	if len(unchecked) == 0 {
		return ""
	}
	text := fmt.Sprintf("%d of %s not checked", len(unchecked), markup.Count(len(all), "Application"))
	if len(sets) > 0 {
		text += ", and " + markup.Count(len(sets), "ApplicationSet") + " may hold more"
	}
	return text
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
