// Package diff compares what two trees of Applications deploy, object by object.
package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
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
	// Stays is true for a removed object that Argo CD will leave in the cluster.
	Stays bool
	// HiddenBy names the AppProject that no longer allows a removed object, which Argo CD then stops seeing.
	HiddenBy string
	// Patch is a unified diff without file names. It holds no Secret data.
	Patch string
}

type owned struct {
	walk.Object
	app *walk.App
	// follows lists, for an Application, the revisions at which it reads the root's repository.
	follows []string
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
	remaining := map[string]*walk.App{}
	for _, app := range after.Apps {
		remaining[app.Name] = app
	}
	// A project that goes is deleted after its Applications.
	known := projects.In(before, after)
	var changes []Change
	for identity := range identities {
		change, err := compare(old[identity], current[identity])
		if err != nil {
			return nil, err
		}
		if removed := old[identity]; change.Kind == Removed {
			change.Stays = !deletes(removed, remaining)
			if project, found := known.Of(cmp.Or(remaining[removed.app.Name], removed.app)); found && !project.Allows(before, removed.app, removed.Object) {
				change.HiddenBy = project.Name
			}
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
	follows := map[*yamlnode.Node][]string{}
	for _, app := range tree.Apps {
		for _, source := range app.Sources() {
			node, followed := app.Definition.Place.Node, address.Redact(source.RepoURL)+" at "+cmp.Or(source.TargetRevision, "HEAD")
			if tree.Checkout.IsOwn(source.RepoURL) && !slices.Contains(follows[node], followed) {
				follows[node] = append(follows[node], followed)
			}
		}
	}
	objects := map[walk.Identity]*owned{}
	for _, app := range tree.Apps {
		rendered := app.Objects
		if app.Parent == nil {
			rendered = append([]walk.Object{app.Definition}, rendered...)
		}
		for _, object := range rendered {
			if skipped[app.Name] || !object.IsApplied() {
				continue
			}
			identity := tree.Identify(app, object)
			if object.Name == "" {
				identity.Name = yamldoc.Scalar(object.Place.Node, "metadata", "generateName") + "*"
			} else if object.Again != nil && object.Again.Name != object.Name {
				identity.Name = object.Name[:strings.LastIndex(object.Name, "-")+1] + "*"
			}
			objects[identity] = &owned{Object: object, app: app, follows: follows[object.Place.Node]}
		}
	}
	return objects
}

func compare(old, current *owned) (Change, error) {
	if old != nil && current != nil && old.Place.Node == current.Place.Node && old.app.Name == current.app.Name {
		return Change{}, nil
	}
	before, after, err := masked(old, current)
	if err != nil {
		return Change{}, err
	}
	var change Change
	switch {
	case current == nil:
		return Change{Kind: Removed, Application: old.app.Name}, nil
	case old == nil:
		change = Change{Kind: Added, Application: current.app.Name}
	case old.app.Name != current.app.Name:
		change = Change{Kind: Changed, Application: current.app.Name, MovedFrom: old.app.Name}
	case !reflect.DeepEqual(before, after):
		change = Change{Kind: Changed, Application: current.app.Name}
	default:
		return Change{}, nil
	}
	change.Patch, err = patch(before, after)
	return change, err
}

// deletes reports whether Argo CD deletes an object that is no longer wanted:
// by pruning it, or along with an Application that it deletes.
func deletes(object *owned, remaining map[string]*walk.App) bool {
	options := object.Annotation("argocd.argoproj.io/sync-options")
	if app := remaining[object.app.Name]; app != nil {
		automated := app.Spec.SyncPolicy.Automated
		return app.Cluster() == object.app.Cluster() && automated != nil && automated.Prune && (automated.Enabled == nil || *automated.Enabled) &&
			!strings.Contains(options, "Prune=false")
	}
	_, _, isCRD := object.Defines()
	cascades := slices.ContainsFunc(yamldoc.Items(object.app.Definition.Place.Node, "metadata", "finalizers"), func(finalizer *yamlnode.Node) bool {
		return strings.HasPrefix(finalizer.Value, application.CascadeFinalizer)
	})
	return cascades && !isCRD && !strings.Contains(options, "Delete=false") && object.Annotation("helm.sh/resource-policy") != "keep" &&
		(object.app.Parent == nil || deletes(&owned{Object: object.app.Definition, app: object.app.Parent}, remaining))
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
