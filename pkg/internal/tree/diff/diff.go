// Package diff compares what two trees of Applications deploy, object by
// object, and says which of the changes are dangerous.
package diff

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// Skewed renders a unit of the old tree from the files of the new one.
type Skewed func(ctx context.Context, old *model.Unit) model.Rendering

// comparison holds the two sides, and work that many clusters have in common.
type comparison struct {
	before, after side
	skewed        Skewed
	disruptions   quirks.Disruptions
	// projects are those of both sides, since one that goes is deleted after its Applications.
	projects projects.Set
	schemas  schema.Checker
	contents parallel.Memo[contentKey, content]
	removals

	// These are what the rules go by. byUnit has the changes under each unit's name.
	changes []Change
	byUnit  map[string][]Change
	pairs   []pair
}

// Compare leaves out the objects that are not known on both sides.
func Compare(ctx context.Context, before, after *model.Tree, skewed Skewed, disruptions quirks.Disruptions) (report *Report, err error) {
	skipped, scopes, withoutMeans := unrendered(before, after), scopesOf(before, after), hasReleases(before, after)
	c := &comparison{
		before: index(before, skipped, scopes, withoutMeans), after: index(after, skipped, scopes, withoutMeans),
		skewed: skewed, disruptions: disruptions, projects: projects.In(before, after), byUnit: map[string][]Change{},
	}
	c.before.followAs(c.after)
	c.after.followAs(c.before)
	c.judgeRemovals(ctx)
	if c.changes, err = c.compareObjects(ctx); err != nil {
		return nil, err
	}
	for _, change := range c.changes {
		c.byUnit[change.Application] = append(c.byUnit[change.Application], change)
	}
	c.pairs = c.pairApplications(c.changes)
	hazards := c.hazards(ctx)
	if withoutMeans {
		c.changes = append(c.changes, c.relabelledNamespaces()...)
		sortChanges(c.changes)
	}
	hazards = c.narrow(hazards)
	c.markNewClusters()
	return &Report{Hazards: hazards, Applications: summarize(c.changes, c.pairs), Changes: c.changes, NotCompared: remarks(before, after)}, ctx.Err()
}

func (c *comparison) compareObjects(ctx context.Context) ([]Change, error) {
	all := maps.Clone(c.before.objects)
	maps.Copy(all, c.after.objects)
	identities := slices.Collect(maps.Keys(all))
	changes := make([]Change, len(identities))
	errs := parallel.Each(len(identities), func(i int) (err error) {
		changes[i], err = c.compare(identities[i])
		c.judgeUpdate(ctx, &changes[i])
		return err
	})
	errs = append(errs, c.lookCloser(changes))
	changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Action == "" })
	for i, change := range changes {
		changes[i].putOff(c.after.units[change.Application])
	}
	sortChanges(changes)
	return changes, errors.Join(errs...)
}

func sortChanges(changes []Change) {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareChanges(a, b)) })
}

// compare returns a change without an action for an object that stays as it is.
func (c *comparison) compare(identity model.Identity) (Change, error) {
	old, current := c.counterparts(identity)
	change := Change{Place: placeOf(cmp.Or(current, old).unit), Object: objectOf(identity), old: old, current: current}
	if (current == nil && hasGaps(c.after.units[old.unit.Name])) || (old == nil && hasGaps(c.before.units[current.unit.Name])) {
		return change, nil // it may be in the part that is unknown
	} else if current == nil {
		change.Action, change.Reason = c.removal(old)
		return change, nil
	}
	content, err := c.compareContent(old, current)
	change.Patch, change.digest = content.patch, content.digest
	switch {
	case old == nil:
		change.Action = Added
	case c.stillHeld(old) == nil:
		change.Action, change.MovedFrom = Changed, old.unit.Name
	case c.isCreatedAnew(old, current):
		change.Action, change.Reason = Changed, "Flux deletes it and creates it again"
		change.Restarts = isWorkload(change.Object)
	case c.isInTheWay(old):
		change.Action, change.Reason = Changed, "it passes to the release "+current.unit.ReleaseName()+" in "+releaseNamespace(current.unit)
	case content.patch != "":
		change.Action, change.LabelOnly = Changed, content.labelOnly
	}
	return change, err
}

func compareChanges(a, b Change) int {
	return cmp.Or(a.Action.rank()-b.Action.rank(), cmp.Compare(a.Application, b.Application), compareObjects(a.Object, b.Object))
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Application, b.Application))
}

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Group, b.Group))
}

func remarks(trees ...*model.Tree) []string {
	lines := []string{}
	for _, tree := range trees {
		for _, unit := range tree.InScope() {
			for _, remark := range unit.Remarks() {
				lines = append(lines, unit.Name+": "+remark)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
