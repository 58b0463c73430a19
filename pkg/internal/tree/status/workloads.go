package status

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// workload has the fields of a Deployment, ReplicaSet, StatefulSet, DaemonSet and Job.
type workload struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Selector        *metav1.LabelSelector
		Replicas        int
		Paused, Suspend bool
		UpdateStrategy  struct {
			Type          string
			RollingUpdate struct{ Partition int }
		}
	}
	Status struct {
		ObservedGeneration                                              int64
		Conditions                                                      []condition
		Replicas, ReadyReplicas, UpdatedReplicas                        int
		DesiredNumberScheduled, NumberAvailable, UpdatedNumberScheduled int
	}
}

func (w workload) condition(kind, status string) (condition, bool) {
	if i := slices.IndexFunc(w.Status.Conditions, func(c condition) bool { return c.Type == kind && c.Status == status }); i >= 0 {
		return w.Status.Conditions[i], true
	}
	return condition{}, false
}

// progress says how far a roll-out is, or returns "" if it is complete.
func (w workload) progress(kind string) string {
	want, ready, updated := w.Spec.Replicas, w.Status.ReadyReplicas, w.Status.UpdatedReplicas
	if kind == "DaemonSet" {
		want, ready, updated = w.Status.DesiredNumberScheduled, w.Status.NumberAvailable, w.Status.UpdatedNumberScheduled
	}
	_, isComplete := w.condition("Complete", "True")
	failed, hasFailed := w.condition("Failed", "True")
	switch {
	case isComplete:
		return ""
	case hasFailed:
		return failed.String()
	case w.Spec.Paused || w.Spec.Suspend:
		return "it is paused"
	case kind == "Job" && w.Metadata.Annotations[application.WaitsForAnnotation] != "":
		return "it waits for " + w.Metadata.Annotations[application.WaitsForAnnotation]
	case kind == "Job":
		return "it has not finished"
	case w.Status.ObservedGeneration < w.Metadata.Generation:
		return "its controller has not seen the last change"
	case ready < want:
		return fmt.Sprintf("%d of %d Pods are ready", ready, want)
	case kind == "ReplicaSet" || w.Spec.UpdateStrategy.Type == "OnDelete":
		return ""
	case updated < want-w.Spec.UpdateStrategy.RollingUpdate.Partition:
		return fmt.Sprintf("%d of %d Pods are up to date", updated, want)
	case kind == "Deployment" && w.Status.Replicas > updated:
		return "its old Pods have not been replaced"
	}
	return ""
}

func (c *Cluster) examineWorkload(ctx context.Context, kind string, w workload) finding {
	progress := finding{cause: w.progress(kind)}
	if progress.cause == "" {
		return finding{}
	}
	if refusal, isRefused := w.condition("ReplicaFailure", "True"); isRefused {
		return finding{cause: refusal.String(), isFault: true}
	}
	selector, err := metav1.LabelSelectorAsSelector(w.Spec.Selector)
	if err != nil || w.Spec.Selector == nil {
		return progress
	}
	pods, err := apiclient.List[pod](ctx, c.Cluster, apiclient.Path("v1", w.Metadata.Namespace, "pods", ""), url.Values{"labelSelector": {selector.String()}})
	if err != nil {
		progress.cause += "; not checked: its Pods (" + err.Error() + ")"
		return progress
	}
	// Selectors may overlap. A Deployment's Pods belong to its ReplicaSets.
	pods = slices.DeleteFunc(pods, func(p pod) bool {
		owner := metav1.GetControllerOfNoCopy(&p.Metadata)
		return owner != nil && owner.UID != w.Metadata.UID && (kind != "Deployment" || owner.Kind != "ReplicaSet")
	})
	found := c.examinePods(ctx, pods...)
	switch {
	case found.isFault:
		return found
	case found.cause != "":
		found.cause = progress.cause + ": " + found.cause
		return found
	}
	// Only an event tells of a Pod that was refused.
	return worst(progress, c.lastWarning(ctx, w.Metadata))
}

// examineOwned looks for a fault in the workloads that an operator made for a custom resource.
func (c *Cluster) examineOwned(ctx context.Context, owner types.UID, namespace string) finding {
	for _, kind := range []string{"DaemonSet", "StatefulSet", "Deployment"} {
		// The resource's own complaint stands if these cannot be read.
		workloads, _ := apiclient.List[workload](ctx, c.Cluster, apiclient.Path("apps/v1", namespace, builtIn(Object{Group: "apps", Kind: kind}), ""), nil)
		for _, w := range workloads {
			if !slices.ContainsFunc(w.Metadata.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner }) {
				continue
			}
			if found := c.examineWorkload(ctx, kind, w); found.isFault {
				found.cause = kind + " " + w.Metadata.Name + ": " + found.cause
				return found
			}
		}
	}
	return finding{}
}
