package walk

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// ownReads returns all that a pass has read of its own repository, and whether the checkout has stood in for each.
func (s survey) ownReads() map[checkout.Read]bool {
	reads := map[checkout.Read]bool{}
	note := func(some []model.OwnRead) {
		for _, read := range some {
			reads[read.Read] = read.StoodIn
		}
	}
	note(s.readsOfSets)
	for _, seed := range s.seeds {
		note(seed.OwnReads)
	}
	for _, n := range s.nodes {
		note(n.OwnReads)
	}
	return reads
}

// otherBranches returns those for which the checkout has stood in.
func (s survey) otherBranches() (branches []string) {
	for read, stoodIn := range s.ownReads() {
		if stoodIn {
			branches = append(branches, read.Revision)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(branches)))
}

// settleBranches says where the two sides of a comparison must depart from letting a checkout stand in wherever it has the path.
// A path that switches between revisions is read as it is published, or else the switch would show no change.
// One that only the older checkout has is read from the newer too, or else its deletion would show none.
func settleBranches(before, after survey) map[checkout.Read]bool {
	old, current := before.ownReads(), after.ownReads()
	left, came, standsIn := map[string]bool{}, map[string]bool{}, map[checkout.Read]bool{}
	for read, stoodIn := range old {
		standsInNow, stays := current[read]
		left[read.Path] = left[read.Path] || !stays
		if stays && stoodIn && !standsInNow {
			standsIn[read] = true
		}
	}
	for read := range current {
		_, wasThere := old[read]
		came[read.Path] = came[read.Path] || !wasThere
	}
	for _, sides := range [][2]map[checkout.Read]bool{{old, current}, {current, old}} {
		for read, stoodIn := range sides[0] {
			if _, isOnBoth := sides[1][read]; stoodIn && !isOnBoth && left[read.Path] && came[read.Path] {
				standsIn[read] = false
			}
		}
	}
	return standsIn
}
