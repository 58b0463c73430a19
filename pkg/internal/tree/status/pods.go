package status

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type pod struct {
	Metadata metav1.ObjectMeta
	Status   corev1.PodStatus
}

// examinePods returns the worst that is wrong with any of them.
func (c *Cluster) examinePods(ctx context.Context, pods ...pod) finding {
	var findings []finding
	var first metav1.ObjectMeta
	for _, p := range pods {
		if found := p.examine(); found.cause != "" {
			if findings == nil {
				first = p.Metadata
			}
			found.evidence = Object{Kind: "Pod", Namespace: p.Metadata.Namespace, Name: p.Metadata.Name}
			findings = append(findings, found)
		}
	}
	found := worst(findings...)
	if found.cause != "" && !found.isFault {
		// Only an event tells of a volume that cannot be mounted, or of a probe that fails.
		if warning := c.lastWarning(ctx, first); warning.isFault {
			found.cause, found.isFault = warning.cause, true
		}
	}
	return found
}

func (p pod) examine() finding {
	if p.Status.Phase == corev1.PodSucceeded {
		return finding{}
	}
	isReady := false
	for _, c := range p.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return finding{cause: tidy(afterthought.ReplaceAllString(cmp.Or(c.Message, c.Reason), "")), isFault: true}
		}
		isReady = isReady || (c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue)
	}
	for _, container := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if fault := containerFault(container); fault != "" {
			return finding{cause: fault, isFault: true}
		}
	}
	switch {
	case p.Status.Phase == corev1.PodFailed:
		return finding{cause: "Pod " + p.Metadata.Name + " failed: " + tidy(cmp.Or(p.Status.Message, p.Status.Reason, "no reason is given"))}
	case p.Metadata.DeletionTimestamp != nil:
		return finding{cause: "Pod " + p.Metadata.Name + " is terminating"}
	case !isReady:
		return finding{cause: "Pod " + p.Metadata.Name + " is not ready"}
	}
	return finding{}
}

func containerFault(container corev1.ContainerStatus) string {
	waiting, ended := container.State.Waiting, container.State.Terminated
	if waiting != nil && waiting.Reason == "CrashLoopBackOff" {
		ended = container.LastTerminationState.Terminated
	}
	switch {
	case ended != nil && ended.ExitCode != 0:
		return fmt.Sprintf("container %s exits with code %d (%s)", container.Name, ended.ExitCode, strings.Join(reasonsOf(container, ended), ", "))
	case waiting == nil || slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		return ""
	case strings.Contains(waiting.Reason, "Image"):
		return strings.TrimSuffix(fmt.Sprintf("cannot pull the image %s (%s): %s", container.Image, waiting.Reason, tidy(waiting.Message)), ": ")
	}
	return strings.TrimSuffix(fmt.Sprintf("container %s cannot start (%s): %s", container.Name, waiting.Reason, tidy(waiting.Message)), ": ")
}

// reasonsOf leaves out the termination message, which may be the end of the container's log.
func reasonsOf(container corev1.ContainerStatus, ended *corev1.ContainerStateTerminated) []string {
	reasons := []string{cmp.Or(ended.Reason, "Error")}
	if container.State.Waiting != nil {
		reasons = append(reasons, container.State.Waiting.Reason)
	}
	return reasons
}

// lastWarning returns an object's newest event if that is a warning. Events only
// add to a finding, so those that cannot be read are passed over.
func (c *Cluster) lastWarning(ctx context.Context, of metav1.ObjectMeta) finding {
	events, _ := apiclient.List[corev1.Event](ctx, c.Cluster, apiclient.Path("v1", of.Namespace, "events", ""), url.Values{"fieldSelector": {"involvedObject.uid=" + string(of.UID)}})
	if len(events) == 0 {
		return finding{}
	}
	when := func(e corev1.Event) int64 { return max(e.LastTimestamp.Unix(), e.EventTime.Unix()) }
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return cmp.Compare(when(a), when(b)) })
	if newest := events[len(events)-1]; newest.Type == corev1.EventTypeWarning {
		return finding{cause: tidy(newest.Message), isFault: true}
	}
	return finding{}
}
