package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// recordedUpgrades holds each component's move against the catalogue's records, which its bundle carries. They need no chart at hand.
func recordedUpgrades(c *comparison) (hazards []Hazard) {
	predecessors := map[string]*model.Unit{}
	for _, p := range c.pairs {
		predecessors[p.current.Name] = p.old
	}
	for _, unit := range c.after.tree.Units {
		old := cmp.Or(predecessors[unit.Name], c.before.units[unit.Name])
		if unit.IsHeld() || (old != nil && slices.Equal(versionsOf(old), versionsOf(unit)) && !c.hasChanged(unit)) {
			continue
		}
		if message, steps := c.judgeUpgrade(old, unit); message != "" {
			hazards = append(hazards, Hazard{Place: placeOf(unit), Message: message, Remedy: strings.Join(steps, "\n")})
		}
	}
	return hazards
}

func (c *comparison) hasChanged(unit *model.Unit) bool { return len(c.byUnit[unit.Name]) > 0 }

// judgeUpgrade returns no message for a move that asks for nothing. Old is nil for a new unit.
func (c *comparison) judgeUpgrade(old, unit *model.Unit) (message string, steps []string) {
	const takeSteps = "take these steps, and accept this hazard:"
	records := c.after.tree.UpgradesOf(unit)
	if replaced := records.Replaces; replaced != nil && replaced.Verdict != upgrades.Safe && c.before.deploys(unit.Cluster, replaced.From) && !c.after.deploys(unit.Cluster, replaced.From) {
		return fmt.Sprintf("%s replaces %s, which the catalogue calls %s: %s", records.Component, replaced.From, replaced.Verdict, replaced.Summary),
			append([]string{takeSteps}, replaced.Instructions()...)
	} else if old == nil {
		return "", nil
	}
	former := c.before.tree.UpgradesOf(old)
	from, to := cmp.Or(append(versionsOf(old), former.Version)...), cmp.Or(append(versionsOf(unit), records.Version)...)
	if undone, isIrreversible := former.Irreversible(from, to); isIrreversible {
		return fmt.Sprintf("%s goes back from %s to %s, past an upgrade that the catalogue says cannot be undone: %s", former.Component, from, to, undone.Summary),
			[]string{"stay at the newer version, or restore from a backup"}
	}
	judged := records.Judge(from, to)
	if judged.Verdict != upgrades.Manual && judged.Verdict != upgrades.Blocked {
		return "", nil
	}
	if steps = judged.Instructions(); len(steps) > 0 {
		steps = append([]string{takeSteps}, steps...)
	}
	if judged.Stop != "" {
		steps = append([]string{"upgrade to a version in " + judged.Stop + " first"}, steps...)
	} else if len(steps) == 0 {
		steps = []string{"read the component's release notes, and accept this hazard"}
	}
	return fmt.Sprintf("the catalogue calls the upgrade of %s from %s to %s %s: %s", records.Component, from, to, judged.Verdict, judged.Summary), steps
}

// versionsOf returns the version of a unit's chart, unless a bundle has made that of manifests.
func versionsOf(unit *model.Unit) (versions []string) {
	for _, source := range unit.Spec.Sources {
		if source.Chart != "" {
			versions = append(versions, source.TargetRevision)
		}
	}
	if len(versions) > 0 || len(unit.Charts) != 1 || unit.Charts[0].IsWrapped() {
		return versions
	}
	return chartVersions(unit)[chartName(unit)]
}

// deploys reports whether a bundle puts a component on a cluster.
func (s side) deploys(cluster, component string) bool {
	return slices.ContainsFunc(s.tree.Units, func(unit *model.Unit) bool {
		file, isGenerated := s.tree.FolderOf(unit)
		return isGenerated && unit.Cluster == cluster && file.Folder == component
	})
}

// downgrade finds a chart with CRDs that goes back. The cluster may store what only the newer CRDs can hold.
func downgrade(_ context.Context, _ *comparison, p pair) (hazards []Hazard) {
	if p.current.IsHeld() || !slices.ContainsFunc(p.old.Objects, func(o model.Object) bool { return o.Defines != nil }) {
		return nil
	}
	for _, chart := range compareVersions(chartVersions(p.old), chartVersions(p.current)) {
		if upgrades.IsDowngrade(chart.From, chart.To) {
			hazards = append(hazards, Hazard{
				Place:   placeOf(p.current),
				Message: fmt.Sprintf("the chart %s, which has CRDs, goes back from %s to %s; the older CRDs and their operator may refuse or drop what the newer have stored", chart.Name, chart.From, chart.To),
				Remedy:  "check in the chart's release notes that it can be downgraded, back up its custom resources, and accept this hazard",
			})
		}
	}
	return hazards
}
