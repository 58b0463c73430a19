package diff

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// side is one of the two trees, indexed.
type side struct {
	*walk.Tree
	apps    map[string]*walk.App
	objects map[walk.Identity]*owned
	skipped map[string]bool
}

// owned is an object with the Application that applies it. The definition of a root, or of a generated Application, is its own.
type owned struct {
	walk.Object
	app *walk.App
	// follows lists, for an Application, the revisions at which it reads the root's repository.
	follows []string
}

// unrendered names the Applications of which one side does not show what they deploy, and all below them.
func unrendered(before, after *walk.Tree) map[string]bool {
	skipped, trees := map[string]bool{}, []*walk.Tree{before, after}
	for i, tree := range trees {
		mayHide := hiddenIn(trees[1-i])
		for _, app := range tree.Apps {
			skipped[app.Name] = skipped[app.Name] || mayHide(app) || (len(app.Remarks()) > 0 && len(app.Children) == 0)
		}
	}
	for _, tree := range trees {
		for _, app := range tree.Apps {
			skipped[app.Name] = skipped[app.Name] || (app.Parent != nil && skipped[app.Parent.Name])
		}
	}
	return skipped
}

// hiddenIn picks the Applications that tree lacks only because it cannot tell what their parent or ApplicationSet gives.
func hiddenIn(tree *walk.Tree) func(*walk.App) bool {
	apps, openSets := map[string]*walk.App{}, tree.OpenSets()
	for _, app := range tree.Apps {
		apps[app.Name] = app
	}
	return func(app *walk.App) bool {
		return apps[app.Name] == nil && ((app.Set != nil && slices.Contains(openSets, app.Set.Name)) ||
			(app.Parent != nil && hasGaps(apps[app.Parent.Name])))
	}
}

func hasGaps(app *walk.App) bool { return app != nil && app.HasGaps }

func index(tree *walk.Tree, skipped map[string]bool, withoutMeans bool) side {
	s := side{Tree: tree, apps: map[string]*walk.App{}, objects: map[walk.Identity]*owned{}, skipped: skipped}
	follows := map[*yaml.Node][]string{}
	for _, app := range tree.Apps {
		s.apps[app.Name], follows[app.Definition.Place.Node] = app, s.followedBy(app)
	}
	for _, app := range tree.Apps {
		rendered := app.Objects
		if app.Parent == nil || app.Set != nil {
			rendered = append([]walk.Object{app.Definition}, rendered...)
		}
		for _, object := range rendered {
			if !skipped[app.Name] && app.Treat(object).IsApplied() && (!withoutMeans || !s.isMeans(app, object)) {
				s.objects[s.identify(app, object)] = &owned{Object: object, app: app, follows: follows[object.Place.Node]}
			}
		}
	}
	return s
}

// followAs makes it no change that an Application's values move from its own
// spec into the root's repository, as long as it reads that where its parent does.
func (s side) followAs(other side) {
	for identity, object := range s.objects {
		if counterpart := other.objects[identity]; counterpart != nil && object.follows == nil && counterpart.follows != nil &&
			slices.Equal(counterpart.follows, other.followedBy(counterpart.app)) {
			object.follows = counterpart.follows
		}
	}
}

func (s side) followedBy(app *walk.App) []string {
	var revisions []string
	for _, source := range app.Sources() {
		followed := address.Redact(source.RepoURL) + " at " + cmp.Or(source.TargetRevision, "HEAD")
		if s.Checkout.IsOwn(source.RepoURL) && !slices.Contains(revisions, followed) {
			revisions = append(revisions, followed)
		}
	}
	return revisions
}

// identify puts a star for the part of a name that is generated, and one more for each earlier object of that prefix.
func (s side) identify(app *walk.App, object walk.Object) walk.Identity {
	identity := s.Identify(app, object)
	if object.Place.Node == app.Definition.Place.Node {
		// A root stands beside Argo CD, and a generated Application beside its ApplicationSet, wherever they deploy to.
		if identity.Cluster = app.HomeCluster(); app.Parent != nil {
			identity.Cluster = app.Parent.Cluster()
		}
	}
	switch {
	case object.Name == "":
		identity.Name = yamldoc.Scalar(object.Place.Node, "metadata", "generateName")
	case object.Again != nil && object.Again.Name != object.Name:
		identity.Name = object.Name[:strings.LastIndex(object.Name, "-")+1]
	default:
		return identity
	}
	for identity.Name += "*"; s.objects[identity] != nil; {
		identity.Name += "*"
	}
	return identity
}

// decode returns a new copy of an object's fields.
func decode(node *yaml.Node) fields.Object {
	object, _ := schema.Value(node).(map[string]any)
	return object
}

// isDurable reports whether deleting an object loses data or stops a service, even if it comes straight back.
func isDurable(o Object) bool {
	return (o.Group == "apps" && o.Kind != "ControllerRevision") ||
		(o.Group == "" && slices.Contains([]string{"Namespace", "PersistentVolume", "PersistentVolumeClaim", "Service"}, o.Kind))
}
