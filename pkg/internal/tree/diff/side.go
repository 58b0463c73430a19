package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// side is one of the two trees, indexed.
type side struct {
	tree  *model.Tree
	units map[string]*model.Unit
	// objects has the last holder of each, and held has all that a unit holds, in order.
	objects map[model.Identity]*owned
	held    map[*model.Unit][]*owned
	skipped map[string]bool
	scopes  scopes
}

// owned is an object with the Application that applies it. The definition of a root, or of a generated Application, is its own.
type owned struct {
	model.Object
	unit     *model.Unit
	identity model.Identity
	// rival is the same object as an earlier unit holds it.
	rival *owned
	// isDefinition is true for the unit itself, and false for a copy that it renders.
	isDefinition bool
	// follows lists, for an Application, the revisions at which it reads the root's repository.
	follows []string
}

// unrendered names the Applications of which one side does not show what they deploy, and all below them.
func unrendered(before, after *model.Tree) map[string]bool {
	skipped, trees := map[string]bool{}, []*model.Tree{before, after}
	for i, tree := range trees {
		mayHide := hiddenIn(trees[1-i], tree)
		for _, unit := range tree.Units {
			skipped[unit.Name] = skipped[unit.Name] || mayHide(unit) || (len(unit.Remarks()) > 0 && len(unit.Children) == 0 && !unit.LacksOnlySets() && !isPartlyKnown(unit))
		}
	}
	for _, tree := range trees {
		for _, unit := range tree.Units {
			skipped[unit.Name] = skipped[unit.Name] || (unit.Parent != nil && skipped[unit.Parent.Name])
		}
	}
	return skipped
}

// isPartlyKnown is true for a unit that is rendered without a part which cannot change the rest.
func isPartlyKnown(unit *model.Unit) bool {
	return unit.HasGaps && len(unit.Errors) == 0 && len(unit.Objects) > 0 && !slices.ContainsFunc(unit.Objects, func(o model.Object) bool { return o.MayChange })
}

// hiddenIn picks the Applications of other that tree lacks only because it cannot tell what their parent,
// their ApplicationSet or the file of a root gives.
func hiddenIn(tree, other *model.Tree) func(*model.Unit) bool {
	units, openSets, unread := map[string]*model.Unit{}, tree.OpenSets(), unreadRoots(other)
	for _, unit := range tree.Units {
		units[unit.Name] = unit
	}
	// A file that neither side can read hides nothing that one of them has.
	hidesRoots := slices.ContainsFunc(unreadRoots(tree), func(file string) bool { return !slices.Contains(unread, file) })
	return func(unit *model.Unit) bool {
		return units[unit.Name] == nil && ((unit.Set != nil && slices.Contains(openSets, unit.Set.Name)) ||
			(unit.Parent == nil && hidesRoots) || (unit.Parent != nil && hasGaps(units[unit.Parent.Name])))
	}
}

// unreadRoots returns the files for whose Applications the tree has only a stand-in.
func unreadRoots(tree *model.Tree) (files []string) {
	for _, unit := range tree.Units {
		if unit.Parent == nil && unit.Definition == nil && unit.Release == nil && !unit.IsLoose && len(unit.UncheckedSets)+len(unit.FailedSets) == 0 {
			files = append(files, unit.File)
		}
	}
	return files
}

func hasGaps(unit *model.Unit) bool { return unit != nil && unit.HasGaps }

func index(tree *model.Tree, skipped map[string]bool, scopes scopes, withoutMeans bool) side {
	s := side{tree: tree, units: map[string]*model.Unit{}, objects: map[model.Identity]*owned{}, held: map[*model.Unit][]*owned{}, skipped: skipped, scopes: scopes}
	follows := map[string][]string{}
	for _, unit := range tree.Units {
		if s.units[unit.Name] = unit; unit.Definition != nil {
			follows[unit.Definition.Digest] = s.followedBy(unit)
		}
	}
	for _, unit := range tree.Units {
		rendered := unit.Objects
		if unit.Definition != nil && (unit.Parent == nil || unit.Set != nil) {
			rendered = append([]model.Object{*unit.Definition}, rendered...)
		}
		for i, object := range rendered {
			o := &owned{Object: object, unit: unit, isDefinition: i < len(rendered)-len(unit.Objects), follows: follows[object.Digest]}
			if !skipped[unit.Name] && object.IsApplied() && (!withoutMeans || !s.isMeans(o)) {
				s.add(o)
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
			slices.Equal(counterpart.follows, other.followedBy(counterpart.unit)) {
			object.follows = counterpart.follows
		}
	}
}

func (s side) followedBy(unit *model.Unit) []string {
	var revisions []string
	for _, source := range unit.Spec.Sources {
		followed := address.Redact(source.RepoURL) + " at " + cmp.Or(source.TargetRevision, "HEAD")
		if s.tree.Checkout.IsOwn(source.RepoURL) && !slices.Contains(revisions, followed) {
			revisions = append(revisions, followed)
		}
	}
	return revisions
}

// identify puts a star for the part of a name that is generated, and one more for each earlier object of that prefix.
func (s side) identify(object *owned) model.Identity {
	unit := object.unit
	identity := s.scopes.identify(unit, object.Object)
	if object.isDefinition {
		// A root stands beside Argo CD, and a generated Application beside its ApplicationSet, wherever they deploy to.
		if identity.Cluster = unit.HomeCluster; unit.Parent != nil {
			identity.Cluster = unit.Parent.Cluster
		}
	}
	switch {
	case object.Name == "":
		identity.Name = object.GenerateName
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

// hasReleases reports whether a tool other than Argo CD deploys either side. The
// bundles' own Applications are then means, like that tool's files, and not objects to compare.
func hasReleases(trees ...*model.Tree) bool {
	return slices.ContainsFunc(trees, func(tree *model.Tree) bool { return tree.Tool().Name != "" })
}

func (s side) isMeans(o *owned) bool {
	return (o.isDefinition && o.unit.Release != nil) || ((o.isDefinition || len(o.unit.Charts) == 0) && o.Group() == "argoproj.io" && s.tree.Checkout.IsGenerated(o.File))
}

// isDurable reports whether deleting an object loses data or stops a service, even if it comes straight back.
func isDurable(o Object) bool {
	return isWorkload(o) || (o.Group == "" && slices.Contains([]string{"Namespace", "PersistentVolume", "PersistentVolumeClaim", "Service"}, o.Kind))
}

func isWorkload(o Object) bool { return o.Group == "apps" && o.Kind != "ControllerRevision" }
