package diff

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// unappliedRoot finds a root Application that changes, while nothing in the cluster will apply the change.
func unappliedRoot(ctx context.Context, c *comparison, p pair) []Hazard {
	if !isRoot(p.old) || !isRoot(p.current) || p.old.Definition == nil || p.current.Definition == nil {
		return nil
	}
	root := *p.current.Definition
	before, after := p.old.Definition.Whole().Fields(), root.Whole().Fields()
	if c.before.isGenerated(&owned{Object: *p.old.Definition, unit: p.old, isDefinition: true}) {
		c.excuseLayout(before, after)
	}
	changed := settingsThatDiffer(before, after)
	if len(changed) == 0 {
		return nil
	}
	if manager := c.after.managerOf(root, p.current.Installation); manager != nil {
		// The root as it is in the cluster must still lead to its new definition.
		earlier := c.before.managerOf(root, p.current.Installation)
		if reflect.DeepEqual(p.old.Spec.Sources, p.current.Spec.Sources) || (earlier != nil && earlier != p.old) || holdsCopy(c.skewed(ctx, p.old).Objects, root) {
			return nil
		}
	}
	return []Hazard{c.byHand(root, p.current, changed)}
}

// unappliedSets is unappliedRoot for ApplicationSets.
func unappliedSets(c *comparison) (hazards []Hazard) {
	for _, installation := range slices.Sorted(maps.Keys(c.after.tree.RootObjects)) {
		earlier := c.before.tree.RootObjects[installation]
		for _, set := range c.after.tree.RootObjects[installation] {
			i := slices.IndexFunc(earlier, func(o model.Object) bool { return isCopy(o, set) })
			if !set.IsArgo("ApplicationSet") || i < 0 || c.after.managerOf(set, installation) != nil {
				continue
			}
			units := slices.Concat(c.after.tree.Units, c.before.tree.Units)
			generated := slices.IndexFunc(units, func(u *model.Unit) bool { return u.Installation == installation && u.Set != nil && isCopy(*u.Set, set) })
			if changed := settingsThatDiffer(earlier[i].Whole().Fields(), set.Whole().Fields()); len(changed) > 0 && generated >= 0 {
				hazard := c.byHand(set, units[generated], changed)
				hazard.Place = placeOfRootSet(units[generated])
				hazards = append(hazards, hazard)
			}
		}
	}
	return hazards
}

func (c *comparison) byHand(root model.Object, unit *model.Unit, changed []fields.Path) Hazard {
	return Hazard{
		Place:   Place{Cluster: unit.HomeCluster, Application: unit.Name},
		Object:  Object{Group: root.Group(), Kind: root.Kind, Namespace: root.Namespace, Name: root.Name},
		Message: "it is applied by hand, so Argo CD goes by its old definition whatever is pushed; what changes is " + markup.FirstFew(changed),
		Remedy:  "apply " + c.after.tree.Checkout.Display(root.File) + " again as soon as the commit is pushed",
	}
}

// excuseLayout takes out of a generated root's change what leaves the old root deploying all that the new one would.
func (c *comparison) excuseLayout(before, after fields.Object) {
	old, current := before.Map("spec.source"), after.Map("spec.source")
	if old == nil || current == nil {
		return
	}
	// A plain root still finds the children once upgrades are ordered. An ordered root fails without its kustomization.
	if !isOrdered(before) && isOrdered(after) && strings.HasPrefix(old.Map("directory").Text("include"), "*/") {
		delete(old, "directory")
		delete(current, "kustomize")
	}
	// Two bundles that lie side by side, each where its root says, are two drafts for one place.
	top := func(s side) (string, bool) {
		dir, _ := filepath.Abs(s.tree.Checkout.Dir) // the folder is open
		return strings.CutSuffix(filepath.ToSlash(dir), "/"+s.tree.Checkout.Base)
	}
	oldTop, wasInPlace := top(c.before)
	if newTop, isInPlace := top(c.after); wasInPlace && isInPlace && oldTop == newTop && !c.before.tree.Checkout.IsPast {
		old["path"] = current["path"]
	}
}

// settingsThatDiffer leaves out those that bear neither on what a root deploys nor on what goes with it.
func settingsThatDiffer(before, after fields.Object) (paths []fields.Path) {
	for _, top := range []fields.Path{{"spec"}, {"metadata", "finalizers"}} {
		for _, difference := range fields.Differences(top, before.At(top), after.At(top)) {
			isWithin := func(dotted string) bool { return difference.Path.IsWithin(fields.Split(dotted)) }
			const depth = 3 // enough to find it by
			named := difference.Path[:min(depth, len(difference.Path))]
			if !slices.ContainsFunc([]string{"spec.syncPolicy.retry", "spec.revisionHistoryLimit", "spec.info"}, isWithin) {
				paths = append(paths, named)
			}
		}
	}
	return slices.CompactFunc(paths, slices.Equal)
}

// managerOf returns a unit that applies a copy of a root, or nil.
func (s side) managerOf(root model.Object, installation string) *model.Unit {
	for _, unit := range s.tree.Units {
		if unit.Installation == installation && unit.Cluster == unit.HomeCluster && holdsCopy(unit.Objects, root) {
			return unit
		}
	}
	return nil
}

func holdsCopy(objects []model.Object, root model.Object) bool {
	return slices.ContainsFunc(objects, func(o model.Object) bool { return isCopy(o, root) })
}

func isCopy(o, root model.Object) bool { return o.IsArgo(root.Kind) && o.Name == root.Name }
