package walk

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const (
	maxPasses = 20
	maxDepth  = 20
	maxApps   = 100_000
	// maxNesting bounds how often one source recurs along a line of descent. A
	// chart that fans out into Applications of itself meets it long before the others.
	maxNesting = 5
)

func tooManyApps() error {
	return fmt.Errorf("the tree is past the limit of %d Applications", maxApps)
}

// checkDescent refuses an Application that lies too deep.
func checkDescent(unit *model.Unit) error {
	line := unit.Lineage()
	if len(line) > maxDepth+1 {
		return fmt.Errorf("the tree is past the limit of %d levels at %s", maxDepth, unit.Name)
	}
	isLike := func(a, b declared.Source) bool {
		return a.RepoURL == b.RepoURL && a.Path == b.Path && a.Chart == b.Chart
	}
	if len(slices.DeleteFunc(line, func(other *model.Unit) bool { return !slices.EqualFunc(unit.Spec.Sources, other.Spec.Sources, isLike) })) > maxNesting {
		return fmt.Errorf("the tree is past the limit of %d nested Applications of one source at %s", maxNesting, unit.Name)
	}
	return nil
}

func countApps(objects []model.Object) (count int64) {
	for _, object := range objects {
		if object.IsArgo("Application") {
			count++
		}
	}
	return count
}

// giveUp records that a walk has not settled: with the units that would render differently, or else with the roots.
func giveUp(last survey, stale []*node) {
	if len(stale) == 0 {
		stale = slices.DeleteFunc(slices.Clone(last.nodes), func(n *node) bool { return n.Parent != nil })
	}
	for _, n := range stale {
		n.NotChecked = append(n.NotChecked, fmt.Sprintf("what it deploys in the end, since each of %d passes over the tree showed more CRDs, clusters or settings", maxPasses))
		n.HasGaps = true
	}
}
