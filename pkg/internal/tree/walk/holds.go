package walk

import (
	"context"
	"errors"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
)

// rewindHolds gives each unit of before whose hold ends in after what it deployed when the hold began, since that is
// what its cluster still has. A unit stays as it is where the history of old does not tell.
func (w *Walker) rewindHolds(ctx context.Context, old *checkout.Checkout, before, after []*model.Unit) error {
	pending := slices.DeleteFunc(slices.Clone(before), func(unit *model.Unit) bool {
		return !unit.IsHeld() || !slices.ContainsFunc(after, func(other *model.Unit) bool { return other.Name == unit.Name && !other.IsHeld() })
	})
	if len(pending) == 0 {
		return nil
	}
	for _, step := range old.StepsThatTouch(ctx, application.HeldAnnotation) {
		earlier, isKnown := w.unitsBefore(ctx, old, step, pending)
		if !isKnown {
			break
		}
		if pending = slices.DeleteFunc(pending, func(unit *model.Unit) bool { return rewind(unit, earlier, step.Commit) }); len(pending) == 0 {
			break
		}
	}
	return context.Cause(ctx)
}

// rewind reports whether a unit's hold began with a commit, given the units before that. If so, it puts the unit back.
func rewind(unit *model.Unit, earlier []*model.Unit, commit string) bool {
	switch i := slices.IndexFunc(earlier, func(other *model.Unit) bool { return other.Name == unit.Name }); {
	case i < 0 && slices.ContainsFunc(earlier, func(other *model.Unit) bool { return len(other.Errors) > 0 }):
		// It may lie below the one that fails.
	case i < 0:
		unit.HeldSince, unit.Rendering, unit.HasGaps = commit, model.Rendering{}, false
	case earlier[i].IsHeld():
		return false
	case earlier[i].IsWhole():
		unit.HeldSince, unit.Rendering, unit.HasGaps = commit, earlier[i].Rendering, false
		unit.Spec.Sources, unit.Spec.Destination.Namespace = earlier[i].Spec.Sources, earlier[i].Spec.Destination.Namespace
	}
	return true
}

// unitsBefore walks the state before a step, as far as the wanted units need.
func (w *Walker) unitsBefore(ctx context.Context, old *checkout.Checkout, step git.Step, wanted []*model.Unit) (units []*model.Unit, isKnown bool) {
	if step.Parent == "" {
		return nil, true
	}
	files, err := old.Reopen(ctx, step.Parent)
	if err != nil {
		return nil, false
	}
	defer files.Close()
	var names []string
	for _, unit := range wanted {
		names = append(names, unit.Name)
	}
	d, err := w.start(ctx, files, focusOn(Options{Only: names}), map[string]*snapshot.Snapshot{})
	if err != nil {
		return nil, errors.Is(err, roots.ErrNone) && !files.Start.LacksRoot // a named root may have lain elsewhere
	}
	last, err := d.settle(ctx)
	return last.units(), err == nil
}
