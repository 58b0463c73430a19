package build

import (
	"context"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// noteOrigins tells what the component is made from to whoever has asked.
func (c component) noteOrigins(ctx context.Context, from *content) {
	origins.Note(ctx, filepath.Join(c.options.OutputDir, c.cluster.Dir), c.Name, func() origins.Component {
		made := origins.Component{Entry: c.Place.At("name"), Version: c.Pin().Place.Position(), Namespace: c.Place.At("namespace"), Values: from.values}
		if entry := c.cluster.Entry; entry != nil {
			if made.Cluster = entry.Place.Position(); yamldoc.Lookup(entry.Place.Node, "namespaces", c.Name) != nil {
				made.Namespace = entry.Place.Field("namespaces").At(c.Name)
			}
		}
		if c.Shape() == recipe.LocalChart {
			dir, _ := c.localDir() // reading the chart has reported any fault
			made.Chart = dir.Name
		}
		for _, source := range from.sources {
			if source.chart == "" {
				made.Files = append(made.Files, source.name)
			}
		}
		return made
	})
}
