package walk

import (
	"context"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

type expansionKey struct {
	set                 *yaml.Node
	namespace, clusters string
}

// expansion is what an ApplicationSet gives.
type expansion struct {
	Rendering
	assumesOneCluster bool
}

// generate returns the Applications of an ApplicationSet. What goes wrong is recorded
// with the parent or, for a root, with a stand-in.
func (p *pass) generate(ctx context.Context, parent *App, installation string, set Object) []*App {
	request := appset.Request{Namespace: namespaceOf(parent, set), Clusters: p.registered(installation)}
	// Argo CD reads only the Secrets in its own namespace, for which these are the candidates.
	homes := []string{"", usualNamespace, request.Namespace}
	if parent != nil {
		homes = append(homes, parent.lineage()[0].Namespace)
	}
	request.Clusters = slices.DeleteFunc(request.Clusters, func(c appset.Cluster) bool { return !slices.Contains(homes, c.Namespace) })
	request.KnowsClusters = len(request.Clusters) > 0 || p.options.Clusters != nil
	expanded, _ := p.expansions.Do(expansionKey{set.Place.Node, request.Namespace, fmt.Sprint(request.Clusters)}, func() (expansion, error) {
		return p.expand(worker.For(ctx, "the ApplicationSet "+set.Name), set, request), nil
	})
	p.found.Add(int64(len(expanded.Objects)))
	if expanded.assumesOneCluster {
		p.assumesOneCluster.Store(true)
	}
	var apps []*App
	for _, definition := range expanded.Objects {
		app := p.newApp(parent, definition)
		app.Set, app.Wave = &set, waveOf(set)
		apps = append(apps, app)
	}
	holder := parent
	if holder == nil && len(expanded.Errors)+len(expanded.NotChecked) > 0 {
		holder = standIn(set, Rendering{})
		apps = append(apps, holder)
	}
	if expanded.Objects = nil; holder == nil {
		p.generatorFiles = append(p.generatorFiles, expanded.Read...)
	} else if holder.add(expanded.Rendering, 0); len(expanded.NotChecked) > 0 {
		holder.unexpanded = append(holder.unexpanded, set.Name)
	} else if len(expanded.Errors) > 0 {
		holder.failedSets = append(holder.failedSets, set.Name)
	}
	return apps
}

// OpenSets names the ApplicationSets that fail or are not wholly checked. An Application
// of theirs that the tree lacks may be on the cluster all the same.
func (t *Tree) OpenSets() []string {
	var names []string
	for _, app := range t.Apps {
		names = append(append(names, app.unexpanded...), app.failedSets...)
	}
	return names
}

func (d *descent) expand(ctx context.Context, set Object, request appset.Request) expansion {
	r := resolver{Walker: d.Walker, checkout: d.checkout, app: &App{Definition: set}}
	var result appset.Result
	var err error
	if request.Set, err = set.YAML(); err == nil {
		result, err = appset.Expand(ctx, request, func(query appset.Query) ([]appset.File, error) {
			files, err := r.answer(ctx, query)
			if reason, ok := whyNotChecked(err); ok {
				return nil, appset.UnavailableError(reason)
			}
			return files, err
		})
	}
	if err != nil {
		r.record(fmt.Errorf("the ApplicationSet %s: %w", set.Name, err))
	}
	for _, reason := range result.NotChecked {
		r.NotChecked = append(r.NotChecked, "the Applications of the ApplicationSet "+set.Name+": "+reason)
	}
	for _, text := range result.Applications {
		parsed, err := manifest.ParseLeniently("an Application of the ApplicationSet "+set.Name, text)
		r.record(err)
		r.Objects = append(r.Objects, from(d.outline(parsed), set.File, folder{inCheckout: set.InCheckout})...)
	}
	return expansion{r.Rendering, result.AssumesOneCluster}
}

// answer finds what a Git generator asks for.
func (r *resolver) answer(ctx context.Context, query appset.Query) ([]appset.File, error) {
	at, err := r.repository(ctx, Source{RepoURL: query.RepoURL, TargetRevision: query.Revision})
	if err != nil {
		return nil, err
	}
	listing, err := r.checkout.list(ctx, at)
	if err != nil {
		return nil, err
	}
	var files []appset.File
	for _, name := range query.Select(listing.files) {
		file := appset.File{Path: name}
		if len(query.Directories) == 0 {
			if file.Data, err = r.readYAML(at, name); err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}
