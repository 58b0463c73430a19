package verify

import "github.com/aicr-bundler/aicr/pkg/internal/tree/model"

// base is what rules ask of the tree before a change.
type base struct {
	// units has their names, and unwatched the namespaces that held an Application although nothing showed that Argo CD looks there.
	units, unwatched map[string]bool
}

// baseOf takes nil for a tree that is no side of a change.
func baseOf(tree *model.Tree) base {
	found := base{units: map[string]bool{}, unwatched: map[string]bool{}}
	if tree == nil {
		return found
	}
	watched := watchingOf(tree, nil)
	for _, unit := range tree.Units {
		found.units[unit.Name] = true
		found.unwatched[unit.Namespace] = !mayMatch(watched.own, unit.Namespace) && !mayMatch(watched.others, unit.Namespace)
	}
	return found
}
