package bundler

import (
	"context"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// deriver works out AppProjects for bundles that are not yet written, and does the work that they have in common once.
type deriver struct {
	fetcher *fetch.Client
	// walkers are by the version of Kubernetes.
	walkers map[string]*walk.Walker
}

// For returns a function that renders the bundle that will be at repoPath, and
// allows just that. What it fetches is held against pins.
func (d deriver) For(ctx context.Context, pins *fetch.Pins, kubeVersion string) func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
	if d.walkers[kubeVersion] == nil {
		d.walkers[kubeVersion] = walk.New(d.fetcher, walk.Options{Cluster: cluster.Cluster{Version: kubeVersion}})
	}
	walker := d.walkers[kubeVersion]
	return func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
		bundle, err := checkout.InMemory(files, repoPath, pins)
		if err != nil {
			return nil, err
		}
		tree, err := walker.Walk(ctx, bundle)
		if err != nil {
			return nil, err
		}
		if err := model.Incomplete(tree.Units); err != nil {
			return nil, fmt.Errorf("the AppProject of %s needs every Application rendered: %w", metadata.Name, err)
		}
		return projects.LeastFor(tree, metadata), nil
	}
}
