//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// KWOK lets the gate's Job succeed without running it. So this runs its commands itself, as its account, while it plays the operator.
func TestAGateWaitsPastAStaleStatus(t *testing.T) {
	t.Parallel()
	argo := startPatchedArgoCD(t)
	g := newGitOps(t, argo, "gated")
	deploy := func(version string) batchv1.Job {
		files := fixture.Files{
			"chart/Chart.yaml":            "{apiVersion: v2, name: operator, version: 1.0.0}",
			"chart/crds/policy.yaml":      fixture.CRD("nvidia.com", "v1", "ClusterPolicy", "clusterpolicies"),
			"chart/templates/policy.yaml": "{apiVersion: nvidia.com/v1, kind: ClusterPolicy, metadata: {name: gpus}, spec: {driver: {version: " + version + "}}}",
		}
		g.commit(t, writeRecipe(t, files, component{Name: "operator", Namespace: "gated", Path: "chart"}), "--readiness-hooks")
		g.applyRoot(t)
		g.awaitSettled(t)
		var jobs batchv1.JobList
		lab.Await(t, "one gate is left", func() error {
			require.NoError(t, json.Unmarshal([]byte(argo.Kubectl(t, "get", "jobs", "--namespace=gated", "--output=json")), &jobs))
			if len(jobs.Items) != 1 {
				return errors.New("there is not one Job")
			}
			return nil
		})
		return jobs.Items[0]
	}
	setState := func(state string) {
		argo.Kubectl(t, "patch", "clusterpolicy", "gpus", "--subresource=status", "--type=merge", `--patch={"status":{"state":"`+state+`"}}`)
	}
	first := deploy("a")
	setState("ready")
	job := deploy("b")
	require.NotEqual(t, first.Name, job.Name, "it runs again")

	pod, shell := job.Spec.Template.Spec, argo.Shell(t)
	account := "--as=system:serviceaccount:gated:" + pod.ServiceAccountName
	for verb, want := range map[string]string{"watch clusterpolicies": "yes", "patch clusterpolicies": "no", "get secrets": "no"} {
		assert.Contains(t, shell.Try(t, "kubectl", slices.Concat([]string{"auth", "can-i", account}, strings.Fields(verb))...).Stdout, want, verb)
	}
	steps := make(chan lab.Result)
	go func() {
		defer close(steps)
		for _, step := range slices.Concat(pod.InitContainers, pod.Containers) {
			steps <- shell.Try(t, step.Command[0], append(step.Args, account)...)
		}
	}()
	ends := func(within time.Duration) bool {
		select {
		case result := <-steps:
			require.Zero(t, result.ExitCode, result.Stderr)
			return true
		case <-time.After(within):
			return false
		}
	}
	require.False(t, ends(20*time.Second), "the status is stale")
	setState("notReady")
	require.True(t, ends(2*time.Minute))
	require.False(t, ends(3*time.Second), "the drivers are being built")
	setState("ready")
	require.True(t, ends(time.Minute))
	setState("notReady")
	require.True(t, ends(2*time.Minute))
	require.False(t, ends(3*time.Second), "the state has flickered")
	setState("ready")
	require.True(t, ends(time.Minute))
	_, hasMore := <-steps
	assert.False(t, hasMore)
}
