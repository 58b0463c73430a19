package model

import "slices"

// Scope says how a unit stands to the cluster that the user has asked for. By default, all are wanted.
type Scope int

// The scopes.
const (
	// Wanted units deploy to that cluster.
	Wanted Scope = iota
	// Leading units deploy elsewhere, and create wanted ones, or may.
	Leading
	// Aside are the rest. They may not be rendered, and no report speaks of them.
	Aside
)

// InScope returns the units that are not aside.
func (t *Tree) InScope() []*Unit {
	return slices.DeleteFunc(slices.Clone(t.Units), func(unit *Unit) bool { return unit.Scope == Aside })
}
