package walk

import (
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
)

// outline cuts freshly parsed objects down, if the options say so. What configures Argo CD stays whole, since each pass reads it.
func (w *Walker) outline(objects []manifest.Object) []manifest.Object {
	for i, object := range objects {
		if _, isCluster := appset.ClusterOf(object); w.options.Outlines && !isCluster && !isSettings(Object{Object: object}) {
			objects[i] = object.Outline()
		}
	}
	return objects
}

// Whole returns the object with all its nodes. For an outline that costs a parse.
func (o Object) Whole() Object {
	o.Object = o.Object.Whole()
	return o
}

// Use is one of an Application's objects.
type Use struct {
	App *App
	// Index is its place in App.Objects.
	Index int
}

// EachObject calls visit, from many goroutines, with each distinct object, whole, and with all its uses.
// So an object that a hundred clusters share is parsed once, and only a few are parsed at any time.
func (t *Tree) EachObject(visit func(whole manifest.Object, uses []Use)) {
	var distinct [][]Use
	places := map[*yaml.Node]int{}
	for _, app := range t.Apps {
		for i, object := range app.Objects {
			place, isKnown := places[object.Place.Node]
			if !isKnown {
				place, distinct = len(distinct), append(distinct, nil)
				places[object.Place.Node] = place
			}
			distinct[place] = append(distinct[place], Use{app, i})
		}
	}
	parallel.Each(len(distinct), func(i int) error {
		first := distinct[i][0]
		visit(first.App.Objects[first.Index].Object.Whole(), distinct[i])
		return nil
	})
}

// PerObject holds one value for each object of each Application. Different uses can be set at once.
type PerObject[T any] map[*App][]T

// NewPerObject has a zero value for each object of the tree.
func NewPerObject[T any](t *Tree) PerObject[T] {
	values := PerObject[T]{}
	for _, app := range t.Apps {
		values[app] = make([]T, len(app.Objects))
	}
	return values
}
