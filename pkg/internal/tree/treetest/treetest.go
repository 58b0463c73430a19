// Package treetest builds trees in memory, for the tests of the reading side.
package treetest

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// Repo is the URL of the repository that Files stand for.
const Repo = "https://git.example.com/gitops.git"

// Files are a repository's, by path.
type Files map[string]string

// With returns the files with others in their place or beside them.
func (f Files) With(others Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, others)
	return all
}

// App is an Application. Each field but Name and Path is YAML in flow style, without its braces, and adds to that part.
type App struct {
	Name, Path             string
	Metadata, Source, Spec string
	// Destination is by default the namespace shop of Argo CD's own cluster.
	Destination string
}

// YAML returns a document that others can follow.
func (a App) YAML() string {
	if !strings.Contains(a.Metadata, "namespace:") {
		a.Metadata = "namespace: " + application.UsualNamespace + ", " + a.Metadata
	}
	return fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, %s}, spec: {destination: {%s}, source: {repoURL: %q, path: %q, %s}, %s}}\n",
		a.Name, a.Metadata, cmp.Or(a.Destination, "name: in-cluster, namespace: shop"), Repo, a.Path, a.Source, a.Spec)
}

// Wave is for App.Metadata.
func Wave(wave int) string {
	return fmt.Sprintf("annotations: {%s: '%d'}", application.WaveAnnotation, wave)
}

// Object returns a document that others can follow. Its other fields are in flow style.
func Object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, fields)
}

// ConfigMap returns an empty one.
func ConfigMap(name string) string { return Object("v1", "ConfigMap", name, "") }

// CRD defines a kind in example.com/v1 whose spec has the given properties.
func CRD(kind, scope, properties string) string {
	plural := strings.ToLower(kind) + "s"
	return Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+".example.com", fmt.Sprintf(
		"spec: {group: example.com, scope: %s, names: {kind: %s, plural: %s}, versions: [{name: v1, served: true, storage: true, "+
			"schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s} } } } } }]}", scope, kind, plural, properties))
}

// Chart returns one in dir with a single template.
func Chart(dir, template string) Files {
	return Files{dir + "/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", dir + "/templates/all.yaml": template}
}

// Outlines parses documents.
func Outlines(tb testing.TB, text string) []*manifest.Outline {
	tb.Helper()
	objects, err := manifest.ParseLeniently("", []byte(text))
	require.NoError(tb, err)
	return manifest.Outlines(objects, false)
}

// FS returns the files as a file system.
func (f Files) FS() fs.FS {
	tree := filetree.Tree{}
	for name, text := range f {
		tree.Add(name, []byte(text))
	}
	return tree.FS()
}

// Open returns the checkout in which the roots are searched for.
func (f Files) Open(tb testing.TB) *checkout.Checkout {
	tb.Helper()
	files, err := checkout.OpenFS(tb.Context(), f.FS(), nil)
	require.NoError(tb, err)
	return files
}

// Walker returns one that fetches nothing.
func Walker(tb testing.TB, options walk.Options) *walk.Walker {
	tb.Helper()
	fetcher := fetch.New(fetch.Options{Offline: true})
	tb.Cleanup(fetcher.Close)
	return walk.New(fetcher, options)
}

// Walk returns the tree as verify gets it.
func (f Files) Walk(tb testing.TB) *model.Tree {
	tb.Helper()
	return f.WalkWith(tb, walk.Options{WithRest: true, Render: render.Options{Twice: true}})
}

// WalkWith is Walk with other options.
func (f Files) WalkWith(tb testing.TB, options walk.Options) *model.Tree {
	tb.Helper()
	tree, err := Walker(tb, options).Walk(tb.Context(), f.Open(tb))
	require.NoError(tb, err)
	return tree
}

// Changes returns two trees as diff gets them.
func Changes(tb testing.TB, old, current Files) walk.Changes {
	tb.Helper()
	changes, err := Walker(tb, walk.Options{WithRest: true, Render: render.Options{Twice: true}}).WalkChanges(tb.Context(), old.Open(tb), current.Open(tb))
	require.NoError(tb, err)
	return changes
}

// Disruptions returns the built-in ones.
func Disruptions(tb testing.TB) quirks.Disruptions {
	tb.Helper()
	rows, err := quirks.LoadDisruptions("")
	require.NoError(tb, err)
	return rows
}

// Unit returns the one of a name, which the tree must have.
func Unit(tb testing.TB, tree *model.Tree, name string) *model.Unit {
	tb.Helper()
	i := slices.IndexFunc(tree.Units, func(unit *model.Unit) bool { return unit.Name == name })
	require.GreaterOrEqual(tb, i, 0, "there is no unit %s", name)
	return tree.Units[i]
}

// Deployed returns a line for each unit: its name, the names of its objects, and its remarks.
func Deployed(tree *model.Tree) (lines []string) {
	for _, unit := range tree.Units {
		words := []string{unit.Name + ":"}
		for _, object := range unit.Objects {
			words = append(words, object.Name)
		}
		lines = append(lines, strings.Join(append(words, unit.Remarks()...), " "))
	}
	return lines
}
