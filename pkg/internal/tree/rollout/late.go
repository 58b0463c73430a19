package rollout

import (
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
)

// wait is a need with the one step that meets it.
type wait struct {
	need
	provider provider
}

// meetNeeds is the rule: each need must have a provider, which must not come after its user, nor wait for it in a circle.
func (r *rollout) meetNeeds(needs []need) {
	evidence := r.evidenceFrom(needs)
	var open []wait
	for _, n := range needs {
		if n.written.isOptional {
			continue
		}
		providers := r.providers[n.target]
		if len(providers) == 0 && r.reportAbsent(n) {
			continue
		}
		evidence.explain(n, providers)
		if len(providers) == 0 || n.written.until == "" {
			continue
		}
		first, when := r.earliest(providers, n.user)
		if when == inTime || (first.Unit != n.user.Unit && n.written.until != quirks.Admitted && n.user.isOverlooked()) {
			continue
		}
		w := wait{n, first}
		r.reportLate(w, when)
		if when != late && len(providers) == 1 {
			open = append(open, w)
		}
	}
	r.findCircles(open)
}

// earliest returns a provider that does not hold the user up, or else the one that does so least.
func (r *rollout) earliest(providers []provider, user step) (first provider, when timing) {
	for i, p := range providers {
		if t := r.order.timing(p.step, user); i == 0 || t < when {
			first, when = p, t
		}
		if when < racing {
			break
		}
	}
	return first, when
}

func (n need) cause() Cause {
	switch n.target.Kind {
	case apiKind:
		return LateCRD
	case "Namespace":
		return MissingNamespace
	case "ConfigMap", "Secret":
		return LateConfig
	}
	return LateNeed
}

func (n need) obstacle(cause Cause, isProven bool, message, remedy string) Obstacle {
	return Obstacle{Cause: cause, IsProven: isProven, Use: n.user.Use, Field: n.written.field, Message: n.says + message, Remedy: remedy}
}

// reportLate has proof if the deployer is known to wait, or if a bundle races for a CRD, without which a sync fails and in the end gives up.
// Any other race is harmless to all that keep trying, and so is an order that someone has chosen by hand, who may count on retries.
func (r *rollout) reportLate(w wait, when timing) {
	cause, user := w.cause(), w.user.Unit
	_, isBelow := r.order.within(user, w.provider.step)
	isGenerated := r.order.isGenerated(user)
	// Argo CD never gives up on a render.
	givesUp := cause == LateCRD && isGenerated && (w.user.Index >= 0 || !user.Spec.IsApplication())
	if when == late || (when == racing && (cause == LateCRD || cause == LateConfig || (cause == MissingNamespace && isGenerated))) {
		isProven := givesUp || (when == late && !w.mayNotWait && (isBelow || r.order.isAwaited(user)))
		r.reportOnce(w.target, w.obstacle(cause, isProven, ", which comes "+r.whence(w, when), r.remedy(w)))
	}
}

// whence words where the provider stands to its user.
func (r *rollout) whence(w wait, when timing) string {
	user, from := w.user, w.provider.Unit
	_, isBelow := r.order.within(user.Unit, w.provider.step)
	switch {
	case from == user.Unit && user.Index < 0:
		return "with its own objects"
	case from == user.Unit && w.provider.String() == user.String():
		return "only after it, since Helm runs the hooks of one weight by name"
	case from == user.Unit:
		return fmt.Sprintf("only in %s, after %s, which waits for it", w.provider.step, user)
	case isBelow && user.Index < 0:
		return "with " + from.Name + ", which it has yet to create"
	case isBelow && user.stage == 0:
		return "with " + from.Name + ", and Argo CD creates that only after a dry run that needs the CRD too"
	case when == late:
		return "with " + from.Name + ", in a later wave"
	case user.Unit.Release != nil && from.Wave != user.Unit.Wave:
		return "with " + from.Name + ", for which " + r.tree.Tool().Name + " does not wait"
	}
	return "with " + from.Name + ", in the same wave"
}

// remedy words one that works under the user's deployer.
func (r *rollout) remedy(w wait) string {
	const byRecipe = ", with dependencyRefs between the two components and none the other way"
	user, from := w.user, w.provider.Unit
	_, isBelow := r.order.within(user.Unit, w.provider.step)
	_, isAbove := r.order.within(from, user)
	switch {
	case w.target.Kind == firstPodKind:
		return "apply the claim in the same step as its Pod, or give it a class with volumeBindingMode: Immediate"
	case isBelow && user.Index < 0:
		return "move what it needs into an Application or a release that comes first"
	case isBelow && user.stage == 0:
		return "give it the sync option SkipDryRunOnMissingResource=true, and a later sync-wave than " + from.Name
	case from == user.Unit && !user.Unit.Spec.IsApplication() && user.Object().IsHook:
		return "make what it needs a hook of the same event with a lower helm.sh/hook-weight, or run this hook later"
	case from == user.Unit && (!user.Unit.Spec.IsApplication() || w.provider.phase == apply.PostSync):
		return "take the hook annotation from what it needs, or run that hook before it"
	case from == user.Unit && user.phase != w.provider.phase:
		return fmt.Sprintf("make this a Sync hook in wave %d or later, or move what it needs into an Application that comes first", w.provider.wave)
	case isBelow || isAbove:
		return "give what it needs a lower argocd.argoproj.io/sync-wave"
	case !r.order.isGenerated(user.Unit) || !r.order.isGenerated(from):
		return "give " + from.Name + " a lower argocd.argoproj.io/sync-wave than " + user.Unit.Name
	case r.order.componentOf(from) != r.order.componentOf(user.Unit) && from.Release != nil && isSyncedByHand(from) && !isSyncedByHand(user.Unit):
		return "take manualSync off " + r.order.componentOf(from) + " or give it to both, and put that first" + byRecipe
	case r.order.componentOf(from) != r.order.componentOf(user.Unit):
		return "put " + r.order.componentOf(from) + " first" + byRecipe
	case strings.HasPrefix(r.order.parts[from], "-post"):
		return "move what it needs from manifestFiles to preManifestFiles in the recipe"
	}
	return "move it from preManifestFiles to manifestFiles in the recipe"
}
