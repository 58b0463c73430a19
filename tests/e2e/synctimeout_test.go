//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
)

// TestASyncTimeoutLetsCommitsMendAnEndlessSync runs alone, since a sound roll-out must end within the timeout.
func TestASyncTimeoutLetsCommitsMendAnEndlessSync(t *testing.T) {
	if os.Getenv("AICR_E2E_FULL") == "" {
		t.Skip("make e2e-full runs this")
	}
	if !lab.ArgoCDIsAtLeast("3.2") {
		t.Skip("this needs Argo CD 3.2")
	}
	r := rollout{gitOps: newGitOps(t, startPatchedArgoCD(t, "--sync-timeout=150"), "timeout"), charts: lab.ServeHelm(t, workloadChart(t)).URL}
	r.install(t)
	r.paint(t, "green", values{"hook": "pre-upgrade", "hookPod": values{"serviceAccountName": "absent"}})
	r.argo.AwaitApplication(t, r.name("a"), "waits for its hook", awaitsHook)

	r.paint(t, "blue", values{"hook": "pre-upgrade"})
	r.awaitColour(t, "a", "blue")

	// The root's sync began first, so the timeout has ended that too, and on the mending commit.
	report := r.awaitStuck(t, "timeout-b: timeout has not updated it; its sync failed: .*")
	assert.Equal(t, "argocd app sync timeout", report.Stuck[0].Next)
	r.letArgoCDAct(t)
	require.Equal(t, []string{"blue", "red", "red"}, r.colours(t, "a", "b", "c"))

	r.push(t, nil)
	r.awaitSettled(t)
	assert.Equal(t, []string{"blue", "blue", "blue"}, r.colours(t, "a", "b", "c"))
}
