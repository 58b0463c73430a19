package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// pair is an Application on both sides, perhaps under two names.
type pair struct {
	old, current *model.Unit
	// hasHistory is true if the old side is a commit, and not a folder.
	hasHistory bool
}

// pairApplications matches by name. One whose name is gone is matched with a new one that takes over an
// object from it, or else that deploys the same chart to the same cluster.
func (c *comparison) pairApplications(changes []Change) []pair {
	newcomers := slices.DeleteFunc(slices.Clone(c.after.tree.Units), func(unit *model.Unit) bool { return c.before.units[unit.Name] != nil })
	moves := map[[2]string]bool{}
	for _, change := range changes {
		moves[[2]string{change.MovedFrom, change.Application}] = true
	}
	var pairs []pair
	for _, old := range c.before.tree.Units {
		current := c.after.units[old.Name]
		for _, succeeds := range []func(*model.Unit) bool{
			func(unit *model.Unit) bool { return upgradesInPlace(old, unit) },
			func(unit *model.Unit) bool { return moves[[2]string{old.Name, unit.Name}] },
			func(unit *model.Unit) bool { return unit.Cluster == old.Cluster && sharesChart(old, unit) },
		} {
			if current != nil {
				break
			}
			if i := slices.IndexFunc(newcomers, succeeds); i >= 0 {
				current = newcomers[i]
				newcomers = slices.Delete(newcomers, i, i+1)
			}
		}
		if current != nil && !c.before.skipped[old.Name] && !c.after.skipped[current.Name] {
			pairs = append(pairs, pair{old, current, c.before.tree.Checkout.IsPast})
		}
	}
	return pairs
}

func sharesChart(a, b *model.Unit) bool {
	others := chartVersions(b)
	for name := range chartVersions(a) {
		if others[name] != nil {
			return true
		}
	}
	return false
}

// chartVersions returns the versions of an Application's charts by name.
func chartVersions(unit *model.Unit) map[string][]string {
	versions := map[string][]string{}
	for _, chart := range unit.Charts {
		if metadata, err := helmchart.Metadata(chart.Files); err == nil {
			versions[metadata.Name] = append(versions[metadata.Name], metadata.Version)
		}
	}
	return versions
}

const releaseName = "release name"

// relocation says which of the settings that place and name an Application's objects changes, if any.
func (p pair) relocation() (setting, from, to string) {
	for _, s := range [][3]string{
		{"cluster", p.old.Cluster, p.current.Cluster},
		{"namespace", p.old.Spec.Destination.Namespace, p.current.Spec.Destination.Namespace},
		{releaseName, cmp.Or(p.old.ReleaseName(), p.current.ReleaseName()), cmp.Or(p.current.ReleaseName(), p.old.ReleaseName())},
	} {
		if s[1] != s[2] {
			return s[0], s[1], s[2]
		}
	}
	if isReinstalled(p.old, p.current) {
		return "chart name", chartName(p.old), chartName(p.current)
	}
	return "", "", ""
}

func (c *comparison) changesTool() bool { return c.before.tree.Tool() != c.after.tree.Tool() }

// isSameOwner also holds where one Helm release gets another name as a unit, with or without a change of tool.
func (c *comparison) isSameOwner(old, current *model.Unit) bool {
	return old.Name == current.Name || upgradesInPlace(old, current) || (c.changesTool() && old.ReleaseName() != "" && old.ReleaseName() == current.ReleaseName())
}
