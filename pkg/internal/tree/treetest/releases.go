package treetest

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Bundle has a release in the namespace shop for each folder at the top of its files, which is named as in 001-name.
type Bundle struct {
	Files Files
	// Policy is by default Helm's own.
	Policy apply.Policy
	// Names has, by folder, the releases that are not named after it.
	Names map[string]string
}

// Read implements releases.Format.
func (b Bundle) Read(files fs.FS, dir string) (releases.Bundle, bool, error) {
	_, isFlux := b.Policy.(apply.Flux)
	return releases.Read(files, dir, releases.Tool{Name: "the tool", RunsHelm: true, IsLocal: !isFlux}, record.ProvenanceFile, func(r *releases.Reader) {
		folders, _ := fs.Glob(files, "[0-9]*-*") // the pattern is valid
		for i, folder := range folders {
			name, isNamed := b.Names[folder]
			if !isNamed {
				_, name, _ = strings.Cut(folder, "-")
			}
			r.Add(releases.HelmRelease{Name: name, Namespace: "shop", File: record.ProvenanceFile, Folder: folder, Wave: i, Policy: b.Policy})
		}
	})
}

// Open returns the bundle's checkout.
func (b Bundle) Open(tb testing.TB) *checkout.Checkout {
	tb.Helper()
	files, err := checkout.OpenFS(tb.Context(), b.Files.With(Files{record.ProvenanceFile: yamldoc.MarkerStart}).FS(), []releases.Format{b})
	require.NoError(tb, err)
	return files
}

// WalkWith returns the bundle's tree.
func (b Bundle) WalkWith(tb testing.TB, options walk.Options) *model.Tree {
	tb.Helper()
	tree, err := Walker(tb, options).Walk(tb.Context(), b.Open(tb))
	require.NoError(tb, err)
	return tree
}
