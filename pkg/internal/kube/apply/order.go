package apply

import (
	"cmp"
	"slices"
	"strings"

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
	// Stage counts from 1. The steps of one stage are applied together, and the next stage waits until they are healthy.
	Stage int
}

// Order returns the steps in which a policy first installs objects. A hook has one for each of its phases.
// Argo CD cannot tell an install from an upgrade, and applies a wave at once. Helm runs its hooks one by one.
func Order(policy Policy, objects []Object) (steps []Step) {
	_, isArgoCD := policy.(ArgoCD)
	for i, object := range objects {
		treatment := policy.Treat(object)
		if treatment.IsHook && !isArgoCD {
			treatment.Phases = helmPhases(slices.DeleteFunc(helmHooks(object.Annotations), func(hook string) bool { return strings.HasSuffix(hook, "-upgrade") }))
		}
		for _, phase := range (treatment.Phases &^ (SyncFail | atDeletion)).Each() {
			steps = append(steps, Step{Index: i, Phase: phase, Wave: treatment.Wave})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int {
		if order := a.compareWaves(b); order != 0 || a.Phase == CRDs {
			return order
		}
		return policy.compare(objects[a.Index], objects[b.Index], a.Phase != Sync)
	})
	policy.advance(steps, objects)
	var last Step
	for i, step := range steps {
		if step.Stage = last.Stage; step.compareWaves(last) != 0 || (!isArgoCD && step.Phase&(PreSync|PostSync) != 0) {
			step.Stage++
		}
		steps[i], last = step, step
	}
	return steps
}

func (s Step) compareWaves(other Step) int {
	return cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Wave, other.Wave))
}

// InstallRank is a kind's place in the order in which Helm installs, and prints, a chart's objects.
func InstallRank(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
