package projects

import (
	"context"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// Deriver works out AppProjects for bundles that are not yet written.
type Deriver struct{ walker *walk.Walker }

// NewDeriver returns a deriver that does the work that bundles have in common once.
func NewDeriver(fetcher *fetch.Client) Deriver {
	return Deriver{walk.New(fetcher, walk.Options{Outlines: true})}
}

// For returns a function that renders the bundle that will be at repoPath, and
// allows just that. What it fetches is held against pins.
func (d Deriver) For(ctx context.Context, pins *fetch.Pins) func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
	return func(files filetree.Tree, repoPath string, metadata application.Metadata) (*application.Project, error) {
		checkout, err := walk.InMemory(files, repoPath, pins)
		if err != nil {
			return nil, err
		}
		tree, err := d.walker.Walk(ctx, checkout)
		if err != nil {
			return nil, err
		}
		if err := walk.Incomplete(tree.Apps); err != nil {
			return nil, fmt.Errorf("the AppProject of %s needs every Application rendered: %w", metadata.Name, err)
		}
		return leastFor(tree, metadata), nil
	}
}
