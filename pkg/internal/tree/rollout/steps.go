package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// step is the first applying of an object or, with a negative Index, the start of a unit.
type step struct {
	model.Use
	// phase is zero for an object that the first install does not apply.
	phase apply.Phases
	wave  int
	// stage is as in apply.Step. Stage 0 is all that precedes: creating the namespace, Helm's crds folder, rendering and the dry run.
	stage int
	// rank is its place among all of the unit's steps.
	rank int
}

func startOf(unit *model.Unit) step { return step{Use: model.Use{Unit: unit, Index: -1}} }

func (s step) identity() model.Identity { return s.Unit.Identify(s.Object()) }

// namespace is the object's own, or else that of its unit's destination.
func (s step) namespace() model.Identity {
	return namespaceOn(s.Unit.Cluster, cmp.Or(s.identity().Namespace, s.Unit.Spec.Destination.Namespace))
}

// isOverlooked is true if the object's health does not count towards that of its Application, so that no other unit waits for it.
func (s step) isOverlooked() bool {
	return s.Unit.Spec.IsApplication() && s.Object().Annotations["argocd.argoproj.io/ignore-healthcheck"] == "true"
}

// mayPassWithout reports whether its deployer may take a step for done although its Pods do not run.
func (s step) mayPassWithout(pods workload.Pods) bool {
	_, isHelm := s.Unit.Spec.Policy.(apply.Helm)
	return pods.MayNotStart || (isHelm && pods.IsReadyWithNone)
}

// String words the step's place within its unit.
func (s step) String() string {
	switch {
	case s.Unit.Spec.IsApplication():
		return fmt.Sprintf("%s wave %d", s.phase, s.wave)
	case s.phase == apply.PreSync:
		return fmt.Sprintf("a pre-install hook of weight %d", s.wave)
	case s.phase == apply.PostSync:
		return fmt.Sprintf("a post-install hook of weight %d", s.wave)
	}
	return "the install itself"
}

// order has the steps of all units.
type order struct {
	tree *model.Tree
	// steps are in the order of each unit's objects, and ranked by rank. ends has the stage at which a unit is healthy.
	steps, ranked map[*model.Unit][]step
	ends          map[*model.Unit]int
	// births has the step in which its parent creates a unit.
	births   map[*model.Unit]step
	parts    map[*model.Unit]string
	settings map[model.ArgoCD]settings
}

func orderOf(tree *model.Tree) order {
	o := order{
		tree: tree, steps: map[*model.Unit][]step{}, ranked: map[*model.Unit][]step{}, ends: map[*model.Unit]int{}, births: map[*model.Unit]step{},
		parts: map[*model.Unit]string{}, settings: map[model.ArgoCD]settings{},
	}
	for _, unit := range tree.Units {
		steps, subjects, definitions := make([]step, len(unit.Objects)), make([]apply.Object, len(unit.Objects)), map[string]step{}
		for i, object := range unit.Objects {
			steps[i].Use, subjects[i] = model.Use{Unit: unit, Index: i}, unit.Placed(object)
		}
		for rank, applied := range apply.Order(unit.Spec.Policy, subjects) {
			s := &steps[applied.Index]
			o.ends[unit] = applied.Stage + 1
			if s.phase != 0 {
				continue
			}
			s.phase, s.wave, s.rank = applied.Phase, applied.Wave, rank+1
			if s.phase != apply.CRDs {
				s.stage = applied.Stage
			}
			if declared.DefinesUnits(s.Object().Outline) {
				definitions[s.Object().Digest] = *s
			}
		}
		for _, child := range unit.Children {
			if definition := cmp.Or(child.Set, child.Definition); definition != nil && definitions[definition.Digest].Unit != nil {
				o.births[child] = definitions[definition.Digest]
			}
		}
		o.steps[unit], o.parts[unit] = steps, unit.Part()
		o.ranked[unit] = slices.SortedStableFunc(slices.Values(steps), func(a, b step) int { return a.rank - b.rank })
	}
	return o
}

// timing is when a provider comes, as its user sees it. Less is better.
type timing int

const (
	inTime timing = iota
	// unordered is for two that nothing puts in order.
	unordered
	// racing is for two that have been put in one wave.
	racing
	late
)

func (o order) timing(provider, user step) timing {
	if provider.Unit == user.Unit {
		if provider.stage > user.stage {
			return late
		}
		return inTime
	}
	if birth, isBelow := o.within(user.Unit, provider); isBelow {
		if birth.stage > user.stage {
			return late
		}
		return unordered
	}
	birth, isBelow := o.within(provider.Unit, user)
	switch {
	case isBelow && provider.stage <= birth.stage, o.tree.ComesAfter(user.Unit, provider.Unit):
		return inTime
	case isBelow && birth.Object().IsArgo("Application"), o.tree.ComesAfter(provider.Unit, user.Unit):
		return late
	case o.tree.ComesWith(provider.Unit, user.Unit):
		return racing
	}
	return unordered
}

// within returns the step of a unit from which a step of one of its descendants follows.
func (o order) within(unit *model.Unit, s step) (birth step, isBelow bool) {
	for s.Unit != nil && s.Unit != unit {
		s = o.births[s.Unit]
	}
	return s, s.Unit != nil
}

// precedes is true if one step is sure to be taken before another, if only by a moment.
func (o order) precedes(first, second step) bool {
	if first.Unit == second.Unit {
		return first.rank < second.rank
	}
	return o.timing(first, second) == inTime
}

// isGenerated is true for a unit of a bundle, whose order follows from a recipe.
func (o order) isGenerated(unit *model.Unit) bool {
	return unit.Release != nil || o.tree.Checkout.IsGenerated(unit.File)
}

// isAwaited is true if later waves are known to wait until a unit is healthy. Those of a root that is written by hand wait only if argocd-cm says so.
func (o order) isAwaited(unit *model.Unit) bool {
	settings := o.settingsOf(unit)
	return (o.isGenerated(unit) || (settings.isSure && settings.hasCheckFor("argoproj.io", "Application"))) && unit.Set == nil && !unit.IsHeld()
}

func isSyncedByHand(unit *model.Unit) bool {
	policy, isApplication := unit.Spec.ArgoCD()
	return isApplication && !policy.SyncsByItself()
}

// componentOf returns the name that a unit shares with the other folders of its component.
func (o order) componentOf(unit *model.Unit) string {
	return strings.TrimSuffix(unit.Spec.Name, o.parts[unit])
}
