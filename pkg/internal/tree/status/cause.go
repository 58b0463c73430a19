package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// diagnose says why an Application is not done.
func (n *node) diagnose(ctx context.Context, cluster *Cluster) Stuck {
	stuck := n.cause(ctx, cluster)
	if stuck.Application = n.name; n.parent != nil {
		stuck.Wave = &n.wave
	}
	if n.live != nil {
		stuck.Next = cmp.Or(n.staleSyncAdvice(), stuck.Next)
	}
	if n.parent != nil && n.parent.live != nil && (n.live == nil || n.isExtra || n.isOutdated()) {
		stuck.Next = cmp.Or(n.parent.staleSyncAdvice(), stuck.Next)
	}
	return stuck
}

func (n *node) cause(ctx context.Context, cluster *Cluster) Stuck {
	applyRoot := cluster.Kubectl("") + " apply -f " + markup.Shell(n.bundle.file(application.RootFile))
	switch {
	case n.parent == nil && n.live == nil:
		return Stuck{Cause: "the cluster has no such Application in the namespace " + n.namespace, Next: applyRoot}
	case n.parent == nil && n.difference != "":
		return Stuck{Cause: n.difference, Next: applyRoot}
	case n.live == nil:
		return n.parent.whyNot("created it")
	}
	own := n.ownState()
	switch {
	case own == failing || (own == progressing && !n.isHeld):
		return n.trouble(ctx, cluster)
	case n.isExtra:
		stuck := n.parent.whyNot("removed it")
		stuck.Cause = "the bundle does not have it, and " + stuck.Cause
		return stuck
	case n.isOutdated():
		return n.parent.whyNot("updated it")
	case n.isBehind():
		return n.lag()
	}
	return n.drift()
}

// whyNot says why a parent has not done something to a child.
func (n *node) whyNot(deed string) Stuck {
	stuck, last := Stuck{Cause: n.name + " has not " + deed}, n.live.lastSync()
	switch {
	case last.isRunning():
		stuck.Cause += " yet; its sync says: " + tidy(last.Message)
	case n.isBehind():
		lag := n.lag()
		stuck.Cause, stuck.Next = stuck.Cause+": "+lag.Cause, lag.Next
	case last.hasFailed():
		stuck.Cause, stuck.Next = stuck.Cause+"; its sync failed: "+tidy(last.Message), n.syncCommand()
	case !n.live.isAutomated():
		stuck.Cause, stuck.Next = stuck.Cause+", and syncs only by hand", n.syncCommand()
	default:
		stuck.Cause += " yet"
	}
	return stuck
}

func (n *node) lag() Stuck {
	want, have := n.bundle.commit.id, n.commit()
	if want == "" || !n.bundle.commit.excludes(have) {
		return Stuck{Cause: n.difference, Next: "commit and push the bundle, or pull if the cluster is ahead"}
	}
	return Stuck{
		Cause: fmt.Sprintf("it is on %s, and the checkout on %s", cmp.Or(short(have), "no commit"), short(want)),
		Next: fmt.Sprintf("push %s to %s, or pull if the cluster is ahead; without a webhook, Argo CD takes some minutes to notice",
			short(want), cmp.Or(n.bundle.revision, "HEAD")),
	}
}

func (n *node) drift() Stuck {
	stuck := Stuck{Cause: "it differs from Git even after a sync", Next: "argocd app diff " + n.name + " shows the fields; ignoreDifferences lets them pass"}
	for _, r := range n.live.Status.Resources {
		if r.Status != outOfSync {
			continue
		}
		if stuck.Object = &r.Object; r.RequiresPruning {
			stuck.Cause, stuck.Next = "Git no longer has it, and it was not pruned", "delete it by hand"
		}
		break
	}
	return stuck
}

// trouble explains an Application that is failing or progressing.
func (n *node) trouble(ctx context.Context, cluster *Cluster) Stuck {
	live, last := n.live, n.live.lastSync()
	failure, hasFailure := live.failure()
	switch {
	case live.condition() != "":
		return Stuck{Cause: tidy(live.condition())}
	case live.Metadata.DeletionTimestamp != nil:
		return Stuck{Cause: "it is being deleted"}
	case hasFailure && failure.Status == "SyncFailed":
		return Stuck{Object: &failure.Object, Cause: "refused: " + failure.message()}
	case !live.isJudged():
		return Stuck{Cause: "Argo CD has not compared it with its sources yet", Next: "if this lasts, look at the application controller and the repo-server"}
	case !live.isAutomated() && !live.isSyncing() && live.Status.Sync.Status == outOfSync && !last.hasFailed() && !live.hasDrifted():
		return Stuck{Cause: "it syncs only by hand", Next: n.syncCommand()}
	}
	known := n.asArgoCDKnows()
	if !n.isHome {
		known.Next = fmt.Sprintf("it deploys to the cluster %s, which was not read: try argocd app get %s, or there kubectl%s get pods,events",
			n.cluster, n.name, namespaceFlag(live.Spec.Destination.Namespace))
		return known
	}
	found, err := cluster.examine(ctx, live)
	switch {
	case found.cause != "":
		return Stuck{Object: &found.object, Cause: found.cause, Next: cluster.describe(cmp.Or(found.evidence, found.object))}
	case err != nil:
		known.Cause += "; not checked: its objects (" + err.Error() + ")"
	}
	known.Next = "argocd app get " + n.name
	return known
}

// asArgoCDKnows finds a cause in the Application alone.
func (n *node) asArgoCDKnows() Stuck {
	live, last := n.live, n.live.lastSync()
	if hook, hasFailure := live.failure(); hasFailure {
		return Stuck{Object: &hook.Object, Cause: "the hook failed: " + hook.message()}
	}
	for _, status := range []string{degraded, "Progressing", "Suspended", "Unknown"} {
		if i := slices.IndexFunc(live.Status.Resources, func(r resource) bool { return r.Health.Status == status }); i >= 0 {
			r := live.Status.Resources[i]
			return Stuck{Object: &r.Object, Cause: strings.TrimSuffix(status+": "+tidy(r.Health.Message), ": ")}
		}
	}
	cause := "it is " + live.Status.Sync.Status + " and " + cmp.Or(live.Status.Health.Status, "of unknown health")
	switch {
	case last.isRunning() || last.hasFailed():
		cause += "; its sync says: " + tidy(cmp.Or(last.Message, last.Phase))
	case live.syncError() != "":
		cause += ": " + tidy(live.syncError())
	case live.Status.Health.Status != healthy:
		cause += workloadsOf(live)
	}
	return Stuck{Cause: cause}
}

// staleSyncAdvice is for a sync that keeps Argo CD from a newer commit, and is "" for any other.
func (n *node) staleSyncAdvice() string {
	last := n.live.lastSync()
	if !last.isRunning() || !n.live.isSuperseded() || (last.Operation.Retry.Refresh && (last.FinishedAt != "" || len(n.children) > 0)) {
		return ""
	}
	return fmt.Sprintf("the sync of %s stays on %s, though there is a newer commit; to end it: argocd app terminate-op %[1]s",
		n.name, cmp.Or(short(n.commitAmong(last.SyncResult.all())), "an earlier revision"))
}

func (n *node) syncCommand() string { return "argocd app sync " + n.name }
