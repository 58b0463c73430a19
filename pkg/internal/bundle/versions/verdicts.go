package versions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
)

// verdicts returns what the catalogue's records say of the move to each newer version, as far as they say anything.
func (u use) verdicts(newer Newer) (map[string]upgrades.Verdict, error) {
	records, err := u.cluster.Upgrades(u.Component, "")
	found := map[string]upgrades.Verdict{}
	for _, to := range []string{newer.Patch, newer.Minor, newer.Major} {
		if verdict := records.Judge(u.Pin().Version, to).Verdict; verdict != "" {
			found[to] = verdict
		}
	}
	return found, err
}

// judge refuses a move that the records block, and warns of one that takes steps by hand. Its problem has no position.
func (u *Updated) judge(used use, from, to string, published []string) error {
	if name, isLacking := used.cluster.LacksUpgrades(used.Component); isLacking {
		u.note("the catalogue lacks %s, so nothing tells whether this upgrade of %s is safe", name, used.Name)
	}
	records, err := used.cluster.Upgrades(used.Component, "")
	judged, move := records.Judge(from, to), fmt.Sprintf("%s from %s to %s", used.Name, from, to)
	switch judged.Verdict {
	case upgrades.Manual:
		if warning := "the upgrade of " + move + " takes steps by hand, which aicr check lists: " + judged.Summary; !slices.Contains(u.Warnings, warning) {
			u.Warnings = append(u.Warnings, warning)
		}
	case upgrades.Blocked:
		stop := records.FirstStop(from, to, published)
		remedy := fmt.Sprintf("stop at %s first, with aicr update %s --to %s, and deploy that", cmp.Or(stop, "a version in "+judged.Stop), used.Name, cmp.Or(stop, "VERSION"))
		if judged.Stop == "" {
			remedy = strings.Join(append(judged.Instructions(), "Then write the version by hand, and accept the hazard upgrade"), " ")
		}
		return problem.New(problem.Position{}, "the catalogue blocks the upgrade of "+move+": "+judged.Summary, remedy)
	}
	return err
}
