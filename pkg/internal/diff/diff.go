// Package diff compares what two trees of Applications deploy, object by object.
package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Kind says what happens to an object.
type Kind string

// The kinds of change.
const (
	Removed Kind = "removed"
	Changed Kind = "changed"
	Added   Kind = "added"
)

// Change is what happens to one object.
type Change struct {
	Kind   Kind
	Object walk.Identity
	// Application is the object's owner, and MovedFrom its former one if that is another.
	Application, MovedFrom string
	// Patch is a unified diff without file names. It holds no Secret data.
	Patch string
}

type owned struct {
	walk.Object
	app string
}

// Compare returns the changes by cluster, removals first.
// Objects of an Application that is not wholly rendered on both sides are left out.
func Compare(before, after *walk.Tree) ([]Change, error) {
	skipped := map[string]bool{}
	for _, tree := range []*walk.Tree{before, after} {
		for _, app := range tree.Apps {
			skipped[app.Name] = skipped[app.Name] || (len(app.Remarks()) > 0 && len(app.Children) == 0)
		}
	}
	old, current := index(before, skipped), index(after, skipped)
	identities := maps.Clone(old)
	maps.Copy(identities, current)
	var changes []Change
	for identity := range identities {
		change, err := compare(old[identity], current[identity])
		if err != nil {
			return nil, err
		}
		if change.Object = identity; change.Kind != "" {
			changes = append(changes, change)
		}
	}
	rank := map[Kind]int{Removed: 0, Changed: 1, Added: 2}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Object.Cluster, b.Object.Cluster), rank[a.Kind]-rank[b.Kind], cmp.Compare(a.Application, b.Application),
			cmp.Compare(a.Object.String(), b.Object.String()), cmp.Compare(a.Object.Group, b.Object.Group))
	})
	return changes, nil
}

func index(tree *walk.Tree, skipped map[string]bool) map[walk.Identity]*owned {
	objects := map[walk.Identity]*owned{}
	for _, app := range tree.Apps {
		for _, object := range app.Objects {
			if skipped[app.Name] || !object.IsApplied() {
				continue
			}
			identity := tree.Identify(app, object)
			if object.Name == "" {
				identity.Name = yamldoc.Scalar(object.Place.Node, "metadata", "generateName") + "*"
			} else if object.Again != nil && object.Again.Name != object.Name {
				identity.Name = object.Name[:strings.LastIndex(object.Name, "-")+1] + "*"
			}
			objects[identity] = &owned{Object: object, app: app.Name}
		}
	}
	return objects
}

func compare(old, current *owned) (Change, error) {
	if old != nil && current != nil && old.Place.Node == current.Place.Node && old.app == current.app {
		return Change{}, nil
	}
	before, after, err := masked(old, current)
	if err != nil {
		return Change{}, err
	}
	var change Change
	switch {
	case current == nil:
		return Change{Kind: Removed, Application: old.app}, nil
	case old == nil:
		change = Change{Kind: Added, Application: current.app}
	case old.app != current.app:
		change = Change{Kind: Changed, Application: current.app, MovedFrom: old.app}
	case !reflect.DeepEqual(before, after):
		change = Change{Kind: Changed, Application: current.app}
	default:
		return Change{}, nil
	}
	change.Patch, err = patch(before, after)
	return change, err
}

func patch(before, after map[string]any) (string, error) {
	var texts [2]string
	for i, object := range []map[string]any{before, after} {
		if object == nil {
			continue
		}
		text, err := yaml.Marshal(object)
		if err != nil {
			return "", err
		}
		texts[i] = string(text)
	}
	return strings.TrimPrefix(udiff.Unified("a", "b", texts[0], texts[1]), "--- a\n+++ b\n"), nil
}
