package status

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

const (
	synced    = "Synced"
	outOfSync = "OutOfSync"
	healthy   = "Healthy"
	degraded  = "Degraded"
	inCluster = "in-cluster"

	// pathsAnnotation lets Argo CD keep what it rendered over commits that touch other paths.
	pathsAnnotation = "argocd.argoproj.io/manifest-generate-paths"
)

type appKey struct{ namespace, name string }

type liveApps map[appKey]*liveApp

// liveApp is an Application as the API server has it.
type liveApp struct {
	Metadata  metav1.ObjectMeta
	Spec      liveSpec
	Operation *struct{}
	Status    struct {
		Sync struct {
			revisions
			Status     string
			ComparedTo sourceSet
		}
		Health               health
		Conditions           []struct{ Type, Message string }
		Resources            []resource
		OperationState       operation
		ResourceHealthSource string
		ControllerNamespace  string
	}
}

type liveSpec struct {
	sourceSet
	Destination application.Destination
	SyncPolicy  application.SyncPolicy
}

type sourceSet struct {
	Source  *source
	Sources []source
}

type source struct {
	RepoURL, TargetRevision, Path, Chart, Ref string

	Helm      struct{ ValueFiles []string }
	Kustomize struct{ CommonAnnotations map[string]string }
}

// revisions are what each source resolved to.
type revisions struct {
	Revision  string
	Revisions []string
}

type health struct{ Status, Message, LastTransitionTime string }

type resource struct {
	Object
	Version, Status       string
	Hook, RequiresPruning bool
	// Health is set only before Argo CD 3.0, or with controller.resource.health.persist.
	// Otherwise it is in Redis, out of our reach.
	Health health
}

type operation struct {
	Phase, Message string
	// FinishedAt is set in a running sync only between two attempts.
	FinishedAt string
	RetryCount int
	Operation  struct {
		Sync  struct{ Resources []struct{} }
		Retry struct{ Refresh bool }
	}
	SyncResult struct {
		revisions
		Resources []result
	}
}

// result is what a sync did with one object.
type result struct {
	Object
	Version, Status, Message, HookType, HookPhase string
}

func (s sourceSet) all() []source {
	if len(s.Sources) == 0 && s.Source != nil {
		return []source{*s.Source}
	}
	return s.Sources
}

func (r revisions) all() []string {
	if len(r.Revisions) == 0 && r.Revision != "" {
		return []string{r.Revision}
	}
	return r.Revisions
}

func (o Object) isApplication() bool { return o.Group == "argoproj.io" && o.Kind == "Application" }

func (o operation) isRunning() bool { return o.Phase == "Running" || o.Phase == "Terminating" }

func (o operation) hasFailed() bool {
	return o.Phase == "Failed" || o.Phase == "Error" || (o.isRunning() && o.RetryCount > 0)
}

func (a *liveApp) pin() string { return a.Metadata.Annotations[application.RevisionAnnotation] }

// isJudged reports whether the status is about the present sources. After a
// change of the spec it stays as it was, for minutes if the repo-server fails.
func (a *liveApp) isJudged() bool {
	compared := a.Status.Sync.ComparedTo.all()
	return a.Status.Sync.Status != "" && (compared == nil || reflect.DeepEqual(a.Spec.all(), compared))
}

// isSuperseded reports whether the last sync is of another commit than the one that Argo CD now compares with.
func (a *liveApp) isSuperseded() bool {
	attempted := a.Status.OperationState.SyncResult.all()
	return attempted != nil && !slices.Equal(attempted, a.Status.Sync.all())
}

// lastSync returns the running or last sync, unless it is a failure that a later
// commit made moot: one that only takes out what failed leaves nothing to sync.
// As in the health check, a pinned Application's sync counts for as long as it runs.
func (a *liveApp) lastSync() operation {
	last := a.Status.OperationState
	if last.hasFailed() && a.isSuperseded() && a.Status.Sync.Status == synced && (a.pin() == "" || !last.isRunning()) {
		return operation{}
	}
	return last
}

func (a *liveApp) isSyncing() bool {
	last := a.lastSync()
	return last.isRunning() || (a.Operation != nil && last.Phase == a.Status.OperationState.Phase)
}

// hasDrifted reports whether a sync of this commit succeeded, and yet objects
// differ. Self-healing, which names the objects to sync, may be at it again.
func (a *liveApp) hasDrifted() bool {
	last := a.Status.OperationState
	isHealing := last.isRunning() && !last.hasFailed() && len(last.Operation.Sync.Resources) > 0
	return a.Status.Sync.Status == outOfSync && !a.isSuperseded() && (last.Phase == "Succeeded" || isHealing)
}

func (a *liveApp) isAutomated() bool {
	automated := a.Spec.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled)
}

// condition returns the first error that keeps Argo CD from comparing or deleting, or "".
func (a *liveApp) condition() string {
	for _, c := range a.Status.Conditions {
		if strings.HasSuffix(c.Type, "Error") && c.Type != "SyncError" {
			return cmp.Or(c.Message, c.Type)
		}
	}
	return ""
}

// syncError returns why Argo CD starts no sync, or "".
func (a *liveApp) syncError() string {
	for _, c := range a.Status.Conditions {
		if c.Type == "SyncError" {
			return c.Message
		}
	}
	return ""
}

// failure returns the object that the last sync could not apply, or the hook that failed in it.
func (a *liveApp) failure() (result, bool) {
	for _, r := range a.lastSync().SyncResult.Resources {
		isFailedHook := r.HookType != "" && (r.HookPhase == "Failed" || r.HookPhase == "Error")
		if a.lastSync().Phase != "Succeeded" && (isFailedHook || (r.Status == "SyncFailed" && a.Status.Sync.Status != synced)) {
			return r, true
		}
	}
	return result{}, false
}
