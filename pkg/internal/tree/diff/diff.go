// Package diff compares what two trees of Applications deploy, object by
// object, and says which of the changes are dangerous.
package diff

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// comparison holds the two sides, and work that many clusters have in common.
type comparison struct {
	before, after side
	// projects are those of both sides, since one that goes is deleted after its Applications.
	projects projects.Set
	schemas  schema.Checker
	contents parallel.Memo[contentKey, content]
}

// Compare leaves out the objects of an Application that is not wholly rendered on both sides.
// The checkout of after must still be open: walker renders old charts with its values.
func Compare(ctx context.Context, walker *walk.Walker, before, after *walk.Tree) (*Report, error) {
	skipped, withoutMeans := unrendered(before, after), hasReleases(before, after)
	c := &comparison{before: index(before, skipped, withoutMeans), after: index(after, skipped, withoutMeans), projects: projects.In(before, after)}
	c.before.followAs(c.after)
	c.after.followAs(c.before)
	changes, hazards, err := c.compareObjects()
	if err != nil {
		return nil, err
	}
	pairs := c.pairApplications(changes)
	hazards = slices.Concat(hazards, c.recreations(changes, pairs), c.skews(ctx, walker, pairs))
	slices.SortStableFunc(hazards, func(a, b Hazard) int {
		return cmp.Or(slices.Index(HazardNames(), a.Name)-slices.Index(HazardNames(), b.Name), comparePlaces(a.Place, b.Place), compareObjects(a.Object, b.Object))
	})
	return &Report{Hazards: append([]Hazard{}, hazards...), Applications: summarize(changes, pairs), Changes: changes, NotCompared: remarks(before, after)}, ctx.Err()
}

func (c *comparison) compareObjects() ([]Change, []Hazard, error) {
	all := maps.Clone(c.before.objects)
	maps.Copy(all, c.after.objects)
	identities := slices.Collect(maps.Keys(all))
	changes, hazards := make([]Change, len(identities)), make([][]Hazard, len(identities))
	errs := parallel.Each(len(identities), func(i int) (err error) {
		change := &changes[i]
		if *change, err = c.compare(identities[i]); change.Action != "" {
			hazards[i] = slices.Concat(c.judgeUpdate(change), c.definitionHazards(*change), c.namespaceHazards(*change))
			change.LabelOnly = change.LabelOnly && len(hazards[i]) == 0
		}
		return err
	})
	changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Action == "" })
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareChanges(a, b))
	})
	return changes, slices.Concat(hazards...), errors.Join(errs...)
}

// compare returns a change without an action for an object that stays as it is.
func (c *comparison) compare(identity walk.Identity) (Change, error) {
	old, current := c.before.objects[identity], c.after.objects[identity]
	change := Change{Place: placeOf(cmp.Or(current, old).app), Object: objectOf(identity), old: old, current: current}
	if (current == nil && hasGaps(c.after.apps[old.app.Name])) || (old == nil && hasGaps(c.before.apps[current.app.Name])) {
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
	case !c.isSameOwner(old.app, current.app):
		change.Action, change.MovedFrom = Changed, old.app.Name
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

func remarks(trees ...*walk.Tree) []string {
	lines := []string{}
	for _, tree := range trees {
		for _, app := range tree.Apps {
			for _, remark := range app.Remarks() {
				lines = append(lines, app.Name+": "+remark)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
