package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// pair is an Application on both sides, perhaps under two names.
type pair struct{ old, current *walk.App }

// pairApplications matches by name. One whose name is gone is matched with a new one that takes over an
// object from it, or else that deploys the same chart to the same cluster.
func (c *comparison) pairApplications(changes []Change) []pair {
	newcomers := slices.DeleteFunc(slices.Clone(c.after.Apps), func(app *walk.App) bool { return c.before.apps[app.Name] != nil })
	moves := map[[2]string]bool{}
	for _, change := range changes {
		moves[[2]string{change.MovedFrom, change.Application}] = true
	}
	var pairs []pair
	for _, old := range c.before.Apps {
		current := c.after.apps[old.Name]
		for _, succeeds := range []func(*walk.App) bool{
			func(app *walk.App) bool { return moves[[2]string{old.Name, app.Name}] },
			func(app *walk.App) bool { return app.Cluster() == old.Cluster() && sharesChart(old, app) },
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
			pairs = append(pairs, pair{old, current})
		}
	}
	return pairs
}

func sharesChart(a, b *walk.App) bool {
	others := chartVersions(b)
	for name := range chartVersions(a) {
		if others[name] != nil {
			return true
		}
	}
	return false
}

// chartVersions returns the versions of an Application's charts by name.
func chartVersions(app *walk.App) map[string][]string {
	versions := map[string][]string{}
	for _, chart := range app.Charts {
		if metadata, err := helmchart.Metadata(chart.Files); err == nil {
			versions[metadata.Name] = append(versions[metadata.Name], metadata.Version)
		}
	}
	return versions
}

// releaseName is empty for an Application without a chart.
func releaseName(app *walk.App) string {
	if len(app.Charts) == 0 {
		return ""
	}
	for _, source := range app.Sources() {
		if source.Helm != nil && source.Helm.ReleaseName != "" {
			return source.Helm.ReleaseName
		}
	}
	return app.OwnName()
}

// relocation says which of the settings that place and name an Application's objects changes, if any.
func (p pair) relocation() (setting, from, to string) {
	for _, s := range [][3]string{
		{"cluster", p.old.Cluster(), p.current.Cluster()},
		{"namespace", p.old.Spec.Destination.Namespace, p.current.Spec.Destination.Namespace},
		{"release name", cmp.Or(releaseName(p.old), releaseName(p.current)), cmp.Or(releaseName(p.current), releaseName(p.old))},
	} {
		if s[1] != s[2] {
			return s[0], s[1], s[2]
		}
	}
	return "", "", ""
}
