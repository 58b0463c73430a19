package bundler

import (
	"context"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// deriver works out AppProjects for bundles that are not yet written, and does the work that they have in common once.
type deriver struct{ walker *walk.Walker }

func newDeriver(fetcher *fetch.Client) deriver { return deriver{walk.New(fetcher, walk.Options{})} }

// For returns a function that renders the bundle that will be at repoPath, and
// allows just that. What it fetches is held against pins.
func (d deriver) For(ctx context.Context, pins *fetch.Pins) func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
	return func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
		bundle, err := checkout.InMemory(files, repoPath, pins)
		if err != nil {
			return nil, err
		}
		tree, err := d.walker.Walk(ctx, bundle)
		if err != nil {
			return nil, err
		}
		if err := model.Incomplete(tree.Units); err != nil {
			return nil, fmt.Errorf("the AppProject of %s needs every Application rendered: %w", metadata.Name, err)
		}
		return projects.LeastFor(tree, metadata), nil
	}
}
