package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func lostCRD(_ *comparison, change *Change) []Hazard {
	if change.current != nil || change.old.Defines == nil || change.Action == Removed {
		return nil
	}
	return []Hazard{change.hazard("the CRD leaves Git: it stays in this cluster, but nothing upgrades it, and a new cluster will lack it",
		"install it from another component; or delete it by hand, which deletes every "+change.old.Defines.Kind)}
}

func lostProject(c *comparison, change *Change) []Hazard {
	if change.Action != Removed || !change.old.IsArgo("AppProject") {
		return nil
	}
	var users []string
	for _, unit := range c.after.tree.Units {
		if unit.Installation == change.old.unit.Installation && unit.Spec.Project == change.old.Name && unit.Spec.Project != application.DefaultProject {
			users = append(users, unit.Name)
		}
	}
	if len(users) == 0 || slices.ContainsFunc(c.changes, func(other Change) bool {
		return other.Action == Added && other.Object.Kind == "AppProject" && other.Object.Name == change.old.Name
	}) {
		return nil
	}
	return []Hazard{change.hazard("the AppProject is deleted, and Argo CD no longer syncs the Applications that name it: "+markup.FirstFew(users), "keep it, or give them another project")}
}

// deletedCRDs finds those that a release deletes, even if it or another creates them again.
func deletedCRDs(_ context.Context, c *comparison, unit *model.Unit) (hazards []Hazard) {
	for _, l := range c.losses[unit] {
		if defined := l.object.Defines; defined != nil {
			hazards = append(hazards, Hazard{
				Place: placeOf(unit), Object: objectOf(l.object.identity),
				Message: "Helm deletes the CRD, and with it every " + defined.Kind, Remedy: c.protect(unit, "it"),
			})
		}
	}
	return hazards
}

// staleCRD finds objects that need the change of a CRD which their cluster does not get. Where the
// tree or the user has the kind from elsewhere, verify holds the objects against that instead.
func staleCRD(c *comparison, change *Change) (hazards []Hazard) {
	crd := change.current
	if crd == nil || crd.Defines == nil || !crd.unit.Leaves(crd.Object) || crd.unit.Index.Known.CRD(crd.Defines.Group, crd.Defines.Kind) != crd.Outline {
		return nil
	}
	const remedy = "have the CRD's owner upgrade it first, and pass that version with --crds; or remove ownsCRDs: false from the component"
	leaves, current := crd.unit.Spec.Policy.Applier()+" leaves the chart's crds/ alone, so ", crd.Whole()
	var old manifest.Object
	if change.old != nil {
		old = change.old.Whole()
	} else if !slices.ContainsFunc(c.before.tree.Units, func(earlier *model.Unit) bool { return upgradesInPlace(earlier, crd.unit) }) {
		return nil // an install creates it
	}
	for _, version := range servedVersions(current) {
		for _, user := range c.after.instances(crd.unit.Index, crd.Defines.Group, version, crd.Defines.Kind) {
			if !slices.Contains(servedVersions(old), version) {
				hazards = append(hazards, change.hazard(leaves+"nothing serves the version "+version+", which "+user.String()+" needs", remedy))
			} else if dropped := c.droppedFields(current, old, c.after.objects[user].Whole()); len(dropped) > 0 {
				hazards = append(hazards, change.hazard(leaves+"the cluster's CRD lacks "+markup.FirstFew(dropped)+", which "+user.String()+" sets", remedy))
			}
		}
	}
	return hazards
}

// narrowedCRD finds one that takes away what is in use.
func narrowedCRD(c *comparison, change *Change) (hazards []Hazard) {
	if change.old == nil || change.current == nil || change.old.Defines == nil || change.LabelOnly || change.current.unit.Leaves(change.current.Object) {
		return nil
	}
	old, current, defined := change.old.Whole(), change.current.Whole(), change.old.Defines
	served := servedVersions(current)
	for _, version := range servedVersions(old) {
		if !slices.Contains(served, version) {
			hazards = append(hazards, change.hazard("the version "+version+" is no longer served, so whatever still uses it fails",
				"move manifests and clients to another version in an earlier commit"))
			continue
		}
		for _, user := range c.after.instances(change.current.unit.Index, defined.Group, version, defined.Kind) {
			if dropped := c.droppedFields(old, current, c.after.objects[user].Whole()); len(dropped) > 0 {
				hazards = append(hazards, change.hazard("the CRD drops "+markup.FirstFew(dropped)+", which "+user.String()+" sets, so the setting is lost",
					"see the release notes for what replaces the field, and move the setting there"))
			}
		}
	}
	return hazards
}

func servedVersions(crd manifest.Object) (names []string) {
	for _, version := range yamldoc.Items(crd.Place.Node, "spec", "versions") {
		if manifest.Value(yamldoc.Lookup(version, "served")) == true {
			names = append(names, yamldoc.Scalar(version, "name"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// instances returns the objects of a cluster that are compared, and are of one version of a kind.
func (s side) instances(cluster *model.Index, group, version, kind string) (found []model.Identity) {
	for _, use := range cluster.OfKind(group, kind) {
		identity := s.scopes.identify(use.Unit, use.Object())
		if object := s.objects[identity]; object != nil && object.APIVersion == group+"/"+version {
			found = append(found, identity)
		}
	}
	slices.SortFunc(found, func(a, b model.Identity) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(found)
}

// droppedFields returns those of an object that the server keeps under the old CRD and prunes under the new, as they are written.
func (c *comparison) droppedFields(old, current, object manifest.Object) []string {
	dropped := c.schemas.Pruned(current, object)
	if len(dropped) == 0 {
		return nil
	}
	before := c.schemas.Pruned(old, object)
	dropped = slices.DeleteFunc(dropped, func(field string) bool {
		return slices.ContainsFunc(before, func(gone string) bool { return pathOf(field).IsWithin(pathOf(gone)) })
	})
	slices.SortStableFunc(dropped, func(a, b string) int { return object.LineOf(a) - object.LineOf(b) })
	return dropped
}
