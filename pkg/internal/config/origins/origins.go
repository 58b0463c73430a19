// Package origins leads from the folders of a bundle back to what the user wrote. A bundle
// holds no local path, so the making fills a Map, and the reading points its findings by it.
package origins

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// Component is what the folders of one component are made from. Files are named from the working directory.
type Component struct {
	// Entry is its entry in the recipe, and Cluster that of its cluster in a site. Version and Namespace decide those.
	Entry, Cluster, Version, Namespace problem.Position
	Values                             *values.Value
	// Chart is the folder of a local chart. Files include its manifests, and those of its kustomization.
	Chart string
	Files []string
}

// Map has the components of a run. A nil *Map has none.
type Map struct {
	mutex    sync.Mutex
	settings settings.Taken
	// components are by the absolute path of their bundle, and their name.
	components map[[2]string]Component
}

type mapKey struct{}

// Collect returns a context in which a run of the bundler fills the map.
func Collect(ctx context.Context) (context.Context, *Map) {
	m := &Map{components: map[[2]string]Component{}}
	return context.WithValue(ctx, mapKey{}, m), m
}

// Note adds a component of the bundle in dir to the context's map, if it has one.
func Note(ctx context.Context, dir, name string, describe func() Component) {
	if m, isWanted := ctx.Value(mapKey{}).(*Map); isWanted {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.settings, m.components[keyOf(dir, name)] = settings.OriginOf(ctx, nil).Taken, describe()
	}
}

func keyOf(dir, name string) [2]string {
	absolute, _ := filepath.Abs(dir) // without a working directory, nothing could be read
	return [2]string{absolute, name}
}

// Of returns the component of a folder of the bundle in dir, or a zero one. The folder is named without its number, which a stale bundle may have wrong.
func (m *Map) Of(dir, folder string) Component {
	if m == nil {
		return Component{}
	} else if component, found := m.components[keyOf(dir, folder)]; found {
		return component
	}
	cut := strings.LastIndex(folder, "-")
	if cut < 0 {
		return Component{}
	}
	component := m.Of(dir, folder[:cut])
	component.Chart, component.Values = "", nil // any further folder of a component holds only manifests
	return component
}

// First returns the first of some positions that the user can mend, or else the component's entry, or a zero one. That is a
// flag, or the line of the settings file that stands in for it, or a file that is not outside the clone, as a catalogue is.
func (m *Map) First(component Component, positions ...problem.Position) problem.Position {
	for _, at := range append(positions, component.Entry, component.Cluster) {
		switch {
		case at.IsFlag() && m != nil:
			setting, _ := m.settings.Behind(at.File)
			return cmp.Or(setting.At, at)
		case at.IsFlag(), at.Line > 0 && at.File != input.StdinName && !input.IsOutsideClone(".", at.File):
			return at
		}
	}
	return problem.Position{}
}
