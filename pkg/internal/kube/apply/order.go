package apply

import (
	"cmp"
	"slices"

	"helm.sh/helm/v3/pkg/releaseutil"
)

// Phases is a set of the parts of a sync, or of an install. They go by Argo CD's names.
type Phases uint8

// The phases, in order.
const (
	// CRDs is the phase in which Helm installs a chart's crds folder.
	CRDs Phases = 1 << iota
	PreSync
	Sync
	PostSync
	SyncFail
	PreDelete
	PostDelete

	atDeletion = PreDelete | PostDelete
)

// Each returns the phases of the set, in order.
func (p Phases) Each() (each []Phases) {
	for phase := CRDs; phase <= PostDelete; phase <<= 1 {
		if p&phase != 0 {
			each = append(each, phase)
		}
	}
	return each
}

// String names a single phase.
func (p Phases) String() string {
	return map[Phases]string{
		CRDs: "CRDs", PreSync: "PreSync", Sync: "Sync", PostSync: "PostSync", SyncFail: "SyncFail", PreDelete: "PreDelete", PostDelete: "PostDelete",
	}[p]
}

// Step is the applying of one object.
type Step struct {
	// Index is the object's place among those that were given.
	Index int
	Phase Phases
	Wave  int
}

// Order returns the steps in which a policy applies objects. A hook has one for each of its phases.
func Order(policy Policy, objects []Object) (steps []Step) {
	for i, object := range objects {
		treatment := policy.Treat(object)
		for _, phase := range treatment.Phases.Each() {
			steps = append(steps, Step{Index: i, Phase: phase, Wave: treatment.Wave})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int {
		if order := cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Wave, b.Wave)); order != 0 || a.Phase == CRDs {
			return order
		}
		return policy.compare(objects[a.Index], objects[b.Index], a.Phase != Sync)
	})
	policy.advance(steps, objects)
	return steps
}

// InstallRank is a kind's place in the order in which Helm installs, and prints, a chart's objects.
func InstallRank(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
