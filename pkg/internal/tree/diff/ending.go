package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const byHand = "a root is deleted by hand"

// ending says what becomes of an old unit itself. One that the new side has too may be deleted on the way, and created again.
func (c *comparison) ending(unit *model.Unit) apply.Deletion {
	if _, isKnown := c.endings[unit]; !isKnown {
		c.endings[unit] = left(byHand) // for a root that manages itself, and so comes back here
		c.endings[unit] = c.judgeEnding(unit)
	}
	return c.endings[unit]
}

func (c *comparison) judgeEnding(unit *model.Unit) apply.Deletion {
	current := c.after.units[unit.Name]
	switch {
	case c.before.skipped[unit.Name] || c.changesTool() || unit.IsLoose:
		return left("nothing is known to delete it")
	case unit.Release != nil && ((current != nil && unit.Spec.IsApplication()) || c.upgradeOf(unit) != nil):
		return left("it is still wanted")
	case !unit.Spec.IsApplication():
		return unit.Spec.Policy.Delete(apply.Object{})
	case unit.Release != nil:
		return apply.Deletion{Fate: apply.Deleted}
	case unit.Set != nil:
		return c.endingOfGenerated(unit)
	case unit.Parent != nil:
		return c.worstFate(&owned{Object: *unit.Definition, unit: unit.Parent})
	case len(c.successors(unit)) > 0 && cascades(unit):
		// Whoever renames a root has to delete the old one.
		return worse(apply.Deletion{Fate: apply.Prunable, Reason: byHand}, c.worstFate(&owned{Object: *unit.Definition, unit: unit, isDefinition: true}))
	}
	return c.worstFate(&owned{Object: *unit.Definition, unit: unit, isDefinition: true})
}

// worstFate is that of an Application or an ApplicationSet with any of the units that hold it.
func (c *comparison) worstFate(definition *owned) apply.Deletion {
	fate := left("nothing is known to delete it")
	for _, holder := range c.before.holders(c.before.identify(definition)) {
		fate = worse(c.fate(holder), fate)
	}
	return fate
}

func isRoot(unit *model.Unit) bool {
	return unit.Parent == nil && unit.Set == nil && unit.Release == nil
}

func cascades(unit *model.Unit) bool {
	policy, _ := unit.Spec.ArgoCD()
	return policy.Cascades
}

// isGone reports whether the new side is known to have no unit of that name.
func (c *comparison) isGone(unit *model.Unit) bool {
	return c.after.units[unit.Name] == nil && !c.before.skipped[unit.Name]
}

// successors names the units that deploy the objects of one that is gone.
func (c *comparison) successors(unit *model.Unit) (names []string) {
	if !c.isGone(unit) {
		return nil
	}
	for _, object := range c.before.held[unit] {
		if heir := c.heir(object); heir != nil && !heir.isDefinition && !c.isShared(object) {
			names = append(names, heir.unit.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func deleteHooks(ctx context.Context, c *comparison, unit *model.Unit) []Hazard {
	ending := c.ending(unit)
	if ending.Fate == apply.Left && !c.isOrphan(unit) {
		return nil
	}
	var hooks []Object
	var effects []quirks.Effect
	for _, object := range c.before.held[unit] {
		if object.RunsAtDeletion() && !object.isDefinition && !onlyServesHooks(object) {
			hooks, effects = append(hooks, objectOf(object.identity)), append(effects, c.disruptions.Of(object.GroupKind()).OfDeleteHook(fieldsOf(object))...)
		}
	}
	if len(hooks) == 0 {
		return nil
	}
	message := "the Application is deleted, which runs its delete hooks with or without cascade: "
	if !unit.Spec.IsApplication() {
		message = "the release is uninstalled, which runs its delete hooks: "
	} else if ending.Fate != apply.Deleted {
		message = "once you prune or delete the old Application, its delete hooks run, with or without cascade: "
	}
	message += markup.FirstFew(hooks)
	remedy := "if the hooks must not run, turn them off " + c.beforehand() + ", or keep the name if this is a rename"
	for _, effect := range effects {
		message, remedy = message+". "+effect.Causes[0]+" "+effect.Text, remedy+"; "+effect.Remedy
	}
	if unit.Spec.IsApplication() && unit.Annotation(application.RevisionAnnotation) == "" && len(c.skewed(ctx, unit).Errors) > 0 {
		message += ". Argo CD renders them only then, so if the Application follows the branch, its files are gone and the deletion hangs"
	}
	return []Hazard{{Place: placeOf(unit), Objects: membersOf(hooks), Message: message, Remedy: remedy}}
}

// onlyServesHooks is true for the kinds that do nothing by being created.
func onlyServesHooks(object *owned) bool {
	return object.Group() == "rbac.authorization.k8s.io" || slices.Contains([]string{"ServiceAccount", "ConfigMap", "Secret", "NetworkPolicy"}, object.Kind)
}

// isOrphan reports whether an Application that is gone from Git stays, and syncs what another has taken over.
func (c *comparison) isOrphan(unit *model.Unit) bool {
	policy, _ := unit.Spec.ArgoCD()
	return policy.SyncsByItself() && !c.changesTool() && c.ending(unit).Fate != apply.Deleted && len(c.successors(unit)) > 0
}

// orphans gives those of one parent on one cluster a single hazard.
func orphans(c *comparison) (hazards []Hazard) {
	all := slices.DeleteFunc(slices.Clone(c.before.tree.Units), func(unit *model.Unit) bool { return !c.isOrphan(unit) })
	for _, group := range grouped(all, placeOfParent) {
		var names, successors []string
		for _, unit := range group {
			names, successors = append(names, unit.Name), append(successors, c.successors(unit)...)
		}
		slices.Sort(successors)
		place := placeOf(group[0])
		if len(group) > 1 {
			place = placeOfParent(group[0])
		}
		hazards = append(hazards, Hazard{
			Place: place, Objects: definitionsOf(group), units: group, isBelow: len(group) > 1,
			Message: fmt.Sprintf("Argo CD keeps %s (%s) for objects that pass to %s; where old and new both sync, each undoes the other's changes",
				markup.Count(len(names), "old Application"), markup.FirstFew(names), markup.FirstFew(slices.Compact(successors))),
			Remedy: "keep the old name, or delete each old Application with argocd app delete --cascade=false as soon as the change is pushed",
		})
	}
	return hazards
}

// placeOfParent is a unit's place under the name of its parent, if it has one.
func placeOfParent(unit *model.Unit) Place {
	if unit.Parent == nil {
		return placeOf(unit)
	}
	return Place{Cluster: unit.Cluster, Application: unit.Parent.Name}
}
