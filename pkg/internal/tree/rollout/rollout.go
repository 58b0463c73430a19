// Package rollout plays through the first install of a tree, and finds what keeps it from turning healthy.
//
// It lays out the steps in each deployer's order (steps.go), reads in the table of config/quirks what each object names
// (facts.go), lists what each step needs and provides (needs.go, providers.go), and holds the two against each
// other (late.go). A cluster starts with what cluster.Cluster knows it to have. With a snapshot, what
// is in neither is missing (absent.go), and each Pod that is admitted (admission.go) must find a node (nodes.go).
package rollout

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Cause is a kind of obstacle.
type Cause int

// The causes.
const (
	// LateCRD, LateConfig and LateNeed are for what comes too late or in a circle: a CRD, a ConfigMap or a Secret, and anything else.
	LateCRD Cause = iota
	LateConfig
	LateNeed
	// MissingNamespace is for one that comes too late, or never.
	MissingNamespace
	// Dangling is for two ends that do not meet.
	Dangling
	// NotAdmitted is for what the rules of the tree or the snapshot refuse, and Undecided for what only the cluster can hold against them.
	NotAdmitted
	Undecided
	SharedNodePort
	// SharedProduct is for two objects of which an operator would make the same one.
	SharedProduct
	// UnknownKind and Absent are for what the cluster is known to lack too: a CRD, and anything else.
	UnknownKind
	Absent
	// Unplaced is for Pods that no node takes.
	Unplaced
)

// Obstacle is one thing in the way.
type Obstacle struct {
	Cause Cause
	// IsProven is true if the tree alone shows that the roll-out fails.
	IsProven bool
	// Use is what it holds up. Its Index is negative for the unit as a whole.
	model.Use
	// Message follows the name of that, and Field is a path in it.
	Field, Message, Remedy string
}

// rollout is one call of Play.
type rollout struct {
	tree  *model.Tree
	facts *Facts
	order order
	// providers are found by their identity, and also by that without its namespace.
	providers map[model.Identity][]provider
	// makers has, for what only one object may make, the first that does.
	makers map[model.Identity]model.Identity
	// operated has the namespaces that may come to hold anything: those with a custom resource, or with a unit that was not wholly rendered.
	operated map[model.Identity]bool
	// unseen has the clusters of such units.
	unseen map[string]bool
	// suppliers are by cluster.
	suppliers map[string][]supplier
	creators  parallel.Memo[creation, []*model.Unit]
	// nearest has, for what is absent, the name that may have been meant.
	nearest parallel.Memo[model.Identity, string]

	found []Obstacle
	told  map[telling]bool
}

// telling is what the obstacles that have one cause share.
type telling struct {
	unit     string
	cause    Cause
	about    model.Identity
	isProven bool
}

// Play returns the obstacles, given the facts of all objects in scope.
func Play(ctx context.Context, tree *model.Tree, facts *Facts) []Obstacle {
	r := &rollout{
		tree: tree, facts: facts, order: orderOf(tree), providers: map[model.Identity][]provider{}, makers: map[model.Identity]model.Identity{},
		operated: map[model.Identity]bool{}, unseen: map[string]bool{}, suppliers: map[string][]supplier{}, told: map[telling]bool{},
	}
	for _, unit := range tree.Units {
		r.addProviders(unit)
	}
	r.meetNeeds(r.needs(ctx))
	r.findClasslessClaims()
	r.findProjects()
	r.connectServices()
	r.admit(ctx)
	return r.found
}

// steps yields the first step of each object in scope that is applied, by unit and then in the order of the install.
func (r *rollout) steps(yield func(step) bool) {
	for _, unit := range r.tree.InScope() {
		for _, s := range r.order.ranked[unit] {
			if s.Object().IsApplied() && !yield(s) {
				return
			}
		}
	}
}

func (r *rollout) report(obstacle Obstacle) { r.found = append(r.found, obstacle) }

// reportOnce reports only the first of a unit's objects that one thing holds up, since one remedy mends them all.
func (r *rollout) reportOnce(about model.Identity, obstacle Obstacle) {
	if key := (telling{obstacle.Unit.Name, obstacle.Cause, about, obstacle.IsProven}); !r.told[key] {
		r.told[key] = true
		r.report(obstacle)
	}
}

func namespaceOn(cluster, name string) model.Identity {
	return model.Identity{Cluster: cluster, Kind: "Namespace", Name: name}
}
