package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Rule is one kind of danger that diff looks for. Several may share a name, if users know them as one.
type Rule struct {
	Name string
	// Meaning is a sentence of Markdown for the page of findings.
	Meaning string
	For     model.Audience

	check check
}

// Rules returns all rules, in the order in which hazards are reported.
func Rules() []Rule {
	const all, argoCD = model.AnyUnit, model.Applications
	return []Rule{
		{"immutable", "An update makes a change that the object's CRD forbids.", all, onChange(brokenTransitions)},
		{"immutable", "The API server will [refuse the update](../accuracy.md#diff) of a built-in object.", all, onChange(refusedUpdate)},
		{"recreate", "`Force=true` makes Argo CD delete a workload, a Service or a volume and create it again.", argoCD, onChange(forcedUpdate)},
		{"recreate", "Objects move to another Application or release, and the one that they leave deletes them.", all, onUnit(handovers)},
		{"recreate", "An ApplicationSet is renamed or gets a second definition, so its Applications are deleted with cascade and created again.", argoCD, onAll(regenerated)},
		{"recreate", "The destination cluster, the namespace or the release name changes, so the objects whose place or name depends on it are created anew. " +
			"Flux uninstalls the release first, and also does so when the chart's name changes.", all, onPair(relocation)},
		{"recreate", "An Application moves to another namespace, so the old Application is deleted with cascade.", argoCD, onPair(movedApplication)},
		{"crd", "A CRD is removed from Git.", all, onChange(lostCRD)},
		{"crd", "A release deletes a CRD, and so all objects of its kind.", model.Releases, onUnit(deletedCRDs)},
		{"crd", "An object needs a change to a CRD in a chart's `crds/`, but that chart's component is set not to upgrade those CRDs.", model.Releases, onChange(staleCRD)},
		{"crd", "A CRD stops serving a version, or drops a field that an object sets.", all, onChange(narrowedCRD)},
		{"namespace", "A Namespace is deleted, with all that is in it.", all, onUnit(deletedNamespaces)},
		{"project", "An AppProject is deleted while an Application still names it.", argoCD, onChange(lostProject)},
		{"data", "A PersistentVolumeClaim or a PersistentVolume [is deleted](diff.md#what-gets-deleted), and its reclaim policy is not known to be `Retain`.", all, onUnit(lostData)},
		{"hook", "An Application or a release is deleted or renamed, which runs its delete hooks, with or without cascade.", all, onUnit(deleteHooks)},
		{"orphan", "An old Application stays in Argo CD, and claims objects that another now deploys.", argoCD, onAll(orphans)},
		{"orphan", "With Helm or helmfile, a release is renamed or an object moves to another release, while the old release [still owns the object](diff.md#moving-objects-between-releases).", model.Releases, onUnit(ownedByOldRelease)},
		{"orphan", "With Helm or helmfile, a hook or an object from `crds/` becomes an ordinary object of the release, but the release does not own the copy in the cluster.", model.Releases, onUnit(ownedByNoRelease)},
		{disruptionHazard, "An operator will [disturb running jobs](disruption.md), or will not act on the change until someone restarts a Pod.", all, onChange(disrupted)},
		{"upgrade", "The component catalogue's [records](updating.md#upgrade-records) mark an upgrade as manual or blocked, or say that it cannot be undone.", all, onAll(recordedUpgrades)},
		{"upgrade", "A chart that has CRDs goes back to an older version.", all, onPair(downgrade)},
		{"version-skew", "A chart and its values [change in one commit](upgrades.md#without-ordered-upgrades), and the old chart with the new values would remove objects or fail.", argoCD, onPair(versionSkew)},
		{"manual", "A root Application changes, and nothing in the repository applies it, so someone must apply it again by hand.", argoCD, onPair(unappliedRoot)},
		{"manual", "An ApplicationSet changes, and nothing in the repository applies it.", argoCD, onAll(unappliedSets)},
		{"manual", "The deployer changes, so someone must remove the old one and start the new one.", all, onAll(changedDeployer)},
	}
}

// check is a rule's function, whose type says what it is called with. The hazards that it returns have no name yet.
type check interface {
	run(ctx context.Context, c *comparison, audience model.Audience) []Hazard
}

// All but the last are called from many goroutines.
type (
	onChange func(*comparison, *Change) []Hazard
	onPair   func(context.Context, *comparison, pair) []Hazard
	// onUnit gets the units of the old side.
	onUnit func(context.Context, *comparison, *model.Unit) []Hazard
	onAll  func(*comparison) []Hazard
)

// A change with a hazard is more than one of a label.
func (f onChange) run(_ context.Context, c *comparison, audience model.Audience) []Hazard {
	return gather(len(c.changes), func(i int) (found []Hazard) {
		if change := &c.changes[i]; audience.Includes(c.after.tree, cmp.Or(change.current, change.old).unit) {
			found = f(c, change)
			change.LabelOnly = change.LabelOnly && len(found) == 0
		}
		return found
	})
}

func (f onPair) run(ctx context.Context, c *comparison, audience model.Audience) []Hazard {
	return gather(len(c.pairs), func(i int) []Hazard {
		if p := c.pairs[i]; audience.Includes(c.before.tree, p.old) && audience.Includes(c.after.tree, p.current) {
			return f(ctx, c, p)
		}
		return nil
	})
}

func (f onUnit) run(ctx context.Context, c *comparison, audience model.Audience) []Hazard {
	return gather(len(c.before.tree.Units), func(i int) []Hazard {
		if unit := c.before.tree.Units[i]; !c.before.skipped[unit.Name] && audience.Includes(c.before.tree, unit) {
			return f(ctx, c, unit)
		}
		return nil
	})
}

func (f onAll) run(_ context.Context, c *comparison, _ model.Audience) []Hazard { return f(c) }

func gather(count int, find func(i int) []Hazard) []Hazard {
	found := make([][]Hazard, count)
	parallel.Each(count, func(i int) error {
		found[i] = find(i)
		return nil
	})
	return slices.Concat(found...)
}

func (c *comparison) hazards(ctx context.Context) []Hazard {
	hazards, names := []Hazard{}, HazardNames()
	for _, rule := range Rules() {
		for _, hazard := range rule.check.run(ctx, c, rule.For) {
			hazard.Name = rule.Name
			hazards = append(hazards, hazard)
		}
	}
	slices.SortStableFunc(hazards, func(a, b Hazard) int {
		return cmp.Or(slices.Index(names, a.Name)-slices.Index(names, b.Name), comparePlaces(a.Place, b.Place), compareObjects(a.Object, b.Object))
	})
	return hazards
}

// AnyHazard stands for every name.
const AnyHazard = "any"

// HazardNames returns the names of the rules, in order.
func HazardNames() (names []string) {
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return slices.Compact(names)
}

// Hazard is a change that will fail, or destroy more than it seems to.
type Hazard struct {
	Name string `json:"name"`
	Place
	// Object is zero for a hazard of the whole Application. Objects has all that the message of such a one is about.
	Object  Object   `json:"object,omitzero"`
	Objects []Member `json:"objects,omitempty"`
	Message string   `json:"message"`
	Remedy  string   `json:"remedy"`
	// Reason is why the hazard was accepted.
	Reason string `json:"reason,omitempty"`

	// units are those on which it bears, beside the one of its place.
	units []*model.Unit
	// isBelow is true if the place has the cluster of those units, and the name of their parent.
	isBelow bool
}

// Member is one of a hazard's objects, which can be accepted by itself.
type Member struct {
	Object
	Reason string `json:"reason,omitempty"`
}

func membersOf(objects []Object) (members []Member) {
	for _, object := range objects {
		members = append(members, Member{Object: object})
	}
	return members
}

// definitionsOf returns the Applications themselves.
func definitionsOf(units []*model.Unit) (members []Member) {
	for _, unit := range units {
		members = append(members, Member{Object: Object{Group: "argoproj.io", Kind: "Application", Namespace: unit.Namespace, Name: unit.Spec.Name}})
	}
	return members
}

// Has reports whether there is a hazard of one of the names that is not accepted.
func (r *Report) Has(names []string) bool {
	return slices.ContainsFunc(r.Hazards, func(h Hazard) bool {
		return h.Reason == "" && (slices.Contains(names, h.Name) || slices.Contains(names, AnyHazard))
	})
}

func (c *Change) hazard(message, remedy string) Hazard {
	return Hazard{Place: c.Place, Object: c.Object, Message: message, Remedy: remedy}
}

// grouped parts items by a key, and keeps their order.
func grouped[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, isKnown := places[k]; !isKnown {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}
