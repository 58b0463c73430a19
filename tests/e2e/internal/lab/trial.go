//go:build e2e

package lab

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// Try gives a Deployment to the cluster, and takes it away again. It returns why it sticks, or "" if all its Pods get a node.
func (c *Cluster) Try(t *testing.T, deployment *appsv1.Deployment) (reason string) {
	t.Helper()
	client := kubernetes.NewForConfigOrDie(c.config)
	deployments, pods := client.AppsV1().Deployments(deployment.Namespace), client.CoreV1().Pods(deployment.Namespace)
	if _, err := deployments.Create(t.Context(), deployment, metav1.CreateOptions{}); err != nil {
		return err.Error()
	}
	poll := func(isDone func(*appsv1.Deployment, []corev1.Pod) bool) {
		for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
			live, _ := deployments.Get(t.Context(), deployment.Name, metav1.GetOptions{}) // it is empty once it is gone
			listed, err := pods.List(t.Context(), metav1.ListOptions{})
			require.NoError(t, err)
			if isDone(live, listed.Items) {
				return
			}
			require.True(t, time.Now().Before(deadline), "nothing comes of %v", deployment)
		}
	}
	poll(func(live *appsv1.Deployment, pods []corev1.Pod) bool {
		reason = verdictOn(live, pods)
		return reason != "" || live.Status.ReadyReplicas == *deployment.Spec.Replicas
	})
	require.NoError(t, deployments.Delete(t.Context(), deployment.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}))
	poll(func(live *appsv1.Deployment, pods []corev1.Pod) bool { return live.Name == "" && len(pods) == 0 })
	return reason
}

func verdictOn(deployment *appsv1.Deployment, pods []corev1.Pod) string {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure {
			return condition.Message
		}
	}
	for _, pod := range pods {
		for _, condition := range pod.Status.Conditions {
			if condition.Reason == corev1.PodReasonUnschedulable {
				return fmt.Sprint(pod.Name, ": ", condition.Message)
			}
		}
	}
	return ""
}
