package build

import (
	"context"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// noteOrigins tells what the component is made from to whoever has asked.
func (d *draft) noteOrigins(ctx context.Context, from *content) {
	for _, name := range d.releaseNames() {
		d.noteOrigin(ctx, name, from)
	}
}

// noteOrigin is for one folder. Any but the main one holds only manifests.
func (c component) noteOrigin(ctx context.Context, folder string, from *content) {
	origins.Note(ctx, filepath.Join(c.options.OutputDir, c.cluster.Dir), folder, func() origins.Component {
		made := origins.Component{Entry: c.Place.At("name"), Version: c.Pin().Place.Position(), Namespace: c.Place.At("namespace")}
		if folder == c.Name {
			made.Values = from.values
		}
		if entry := c.cluster.Entry; entry != nil {
			if made.Cluster = entry.Place.Position(); yamldoc.Lookup(entry.Place.Node, "namespaces", c.Name) != nil {
				made.Namespace = entry.Place.Field("namespaces").At(c.Name)
			}
		}
		if c.Shape() == recipe.LocalChart && folder == c.Name {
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
