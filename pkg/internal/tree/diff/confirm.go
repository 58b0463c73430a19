package diff

import (
	"cmp"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// noteConfirmations finds the objects of an old unit for which Argo CD waits. One of them holds
// a whole cascading deletion, and the pruning of its own wave and of those that follow.
func (c *comparison) noteConfirmations(unit *model.Unit) {
	policy, _ := cmp.Or(c.after.units[unit.Name], unit).Spec.ArgoCD()
	for _, object := range c.before.held[unit] {
		if object.isDefinition {
			continue
		}
		if cascades(unit) && c.holdsCascade[unit] == nil && unit.Spec.Policy.Delete(object.Subject()).Fate == apply.Prunable {
			c.holdsCascade[unit] = object
		}
		if first := c.holdsPruning[unit]; c.stillHeld(object) == nil && policy.HoldsPruning(object.Subject()) &&
			(first == nil || policy.ComparePruning(object.Subject(), first.Subject()) < 0) {
			c.holdsPruning[unit] = object
		}
	}
}

func awaiting(holder *owned) apply.Deletion {
	return apply.Deletion{Fate: apply.Prunable, Reason: "Argo CD waits for you to confirm the deletion of " + holder.identity.String()}
}
