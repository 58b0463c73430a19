package versions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// editor decides which scalar each step changes.
type editor struct {
	plan             *plan.Plan
	clustersAreNamed bool
	steps            []step
	files            *files
}

func (e *editor) edit(updated *Updated) error {
	var problems problem.List
	var moved []func() Move
	all, overrides := usesIn(e.plan.Clusters), e.plan.Overrides.Place.File
	for _, group := range groupBy(e.steps, func(s step) spot { return s.spot() }) {
		first, pin := group[0], group[0].Pin()
		at := pin.Place.Position()
		at.File = e.plan.Short(at.File)
		// Those that stand on this scalar and are not to go where the first does.
		others := slices.DeleteFunc(slices.Clone(all), func(u use) bool { return u.spot() != first.spot() || slices.Contains(group, step{u, first.to}) })
		switch {
		case e.clustersAreNamed && (pin.InData || slices.ContainsFunc(others, func(u use) bool { return !u.cluster.Selected })):
			for _, s := range group {
				line, err := e.files.addVersion(e.plan.Site.Place.File, s.cluster.Entry.Name, s.Name, s.to)
				problems.Collect(err)
				moved = append(moved, func() Move { return moveOf([]step{s}, e.plan.Site.Place.File, line()) })
			}
			updated.note("%s stays as it is; the new version of %s is the cluster's own", at, first.Name)
		case pin.InData && overrides != "":
			line, err := e.files.addVersion(overrides, "", first.Name, first.to)
			problems.Collect(err)
			moved = append(moved, func() Move { return moveOf(group, overrides, line()) })
			updated.note("%s no longer follows the catalogue's version, until you take it out of %s", first.Name, overrides)
		case pin.InData:
			problems.Add(at, first.Name+" has its version in --data, which update leaves alone", e.override(first))
		case len(others) > 0:
			problems.Add(at, fmt.Sprintf("%s shares this version with %s, which would move to %s too", first.Name, describe(others[0]), first.to),
				"name both, with a version that both have, or give each a version of its own")
		default:
			line, err := e.files.replace(first.spot(), pin.Place.Node.Value, first.to)
			problems.Collect(err)
			if recipe := first.cluster.Recipe.Place; recipe.File == pin.Place.File && yamldoc.Lookup(recipe.Node, "metadata", "appliedOverlays") != nil {
				updated.note("%s was composed from overlays, and aicr recipe now replaces it only with --force, which undoes this; to keep a version, set it in an overlay", recipe.File)
			}
			for _, component := range groupBy(group, func(s step) string { return s.Name }) {
				moved = append(moved, func() Move { return moveOf(component, first.spot().file, line()) })
			}
		}
	}
	if err := problems.Err(); err != nil {
		return err
	}
	// Only now, since an added line shifts those below it.
	for _, move := range moved {
		updated.Moves = append(updated.Moves, move())
	}
	return nil
}

func moveOf(steps []step, file string, line int) Move {
	move := Move{Component: steps[0].Name, From: steps[0].Pin().Version, To: steps[0].to, File: file, Line: line}
	for _, s := range steps {
		move.Clusters = append(move.Clusters, clusterNames([]use{s.use})...)
	}
	return move
}

func describe(u use) string {
	return strings.Join(append([]string{u.Name}, clusterNames([]use{u})...), " of ")
}

// override says where a version wins over the one in --data.
func (e *editor) override(s step) string {
	field, site := "version", e.plan.Site
	if s.origin().chart == "" {
		field = "tag"
	}
	switch {
	case site == nil && s.Place.File == s.cluster.Recipe.Place.File:
		return fmt.Sprintf("override it: give the component `%s: %s` at %s", field, s.to, s.Place.Position())
	case site == nil:
		return fmt.Sprintf("override it: list {name: %s, %s: %s} under componentRefs in your recipe or overlay", s.Name, field, s.to)
	case site.PinsFile != "":
		return fmt.Sprintf("override it: add `%s: %s` under versions in %s, or move one cluster with --cluster", s.Name, s.to, site.Pins.Place.File)
	}
	return fmt.Sprintf("override it: give %s `pins: FILE`, a file with `versions: {%s: %s}`, or move one cluster with --cluster", site.Place.File, s.Name, s.to)
}
