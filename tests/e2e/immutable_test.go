//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// diffReport is the part of aicr diff's JSON that tests read.
type diffReport struct {
	Hazards []struct {
		Name, Message, Remedy string
		Object                struct{ Kind, Name string }
	}
	Changes []struct {
		Action string
		Object struct{ Kind, Name string }
	}
}

func runDiff(t *testing.T, shell lab.Shell, args ...string) (report diffReport) {
	t.Helper()
	result := shell.Try(t, "aicr", append([]string{"diff", "--format=json"}, args...)...)
	require.Equal(t, 1, result.ExitCode, result.Stderr)
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report))
	return report
}

// The figures of docs/accuracy.md come from this test's log. AICR_E2E_SEED draws other random changes.
func TestDiffKnowsWhichUpdatesTheServerRefuses(t *testing.T) {
	t.Parallel()
	trials := drawTrials(t, syncMethods(), 700)
	server, setting := startTrialServer(t)
	trials.compare(t, refusedByServer(t, server, trials.all), refusedByDiff(t, setting, trials.all))
}

func drawTrials(t *testing.T, methods []string, random int) updateTrials {
	t.Helper()
	trials := updateTrials{methods: methods}
	objects := trials.addWritten(t)
	trials.written = len(trials.all)
	seed, _ := strconv.ParseUint(os.Getenv("AICR_E2E_SEED"), 10, 64)
	trials.addRandom(t, slices.Concat(objects, realObjects(t)), seed, random)
	return trials
}

// startTrialServer also returns the objects that it has for the trials to rely on.
func startTrialServer(t *testing.T) (server *lab.Cluster, setting string) {
	t.Helper()
	text, err := os.ReadFile("testdata/updates/setting.yaml")
	require.NoError(t, err)
	server = lab.StartBareCluster(t)
	server.Apply(t, string(text))
	server.Kubectl(t, "wait", "--for=condition=Established", "--timeout=5m", "crd/pools.example.com")
	return server, string(text)
}

// compare takes the refusals of the server and of diff, by the name of their trial.
func (u *updateTrials) compare(t *testing.T, theirs, ours map[string]string) {
	t.Helper()
	for name, part := range map[string][]updateTrial{"written": u.all[:u.written], "random": u.all[u.written:]} {
		var valid, refused, found, falseAlarms int
		for _, trial := range part {
			reason, isValid := theirs[trial.name]
			about := fmt.Sprintf("%s %s with %s, %s", trial.kind, trial.name, trial.method, trial.about)
			switch {
			case !isValid:
				assert.Equal(t, "random", name, "a version cannot even be created: %s", about)
				continue
			case reason != "" && ours[trial.name] != "":
				refused, found = refused+1, found+1
			case reason != "":
				refused++
				t.Logf("missed: %s: %.300s", about, reason)
			case ours[trial.name] != "":
				falseAlarms++
				t.Errorf("false alarm: %s: %s", about, ours[trial.name])
			}
			valid++
		}
		t.Logf("%s changes: %d valid, %d refused, %d of those found, %d false alarms", name, valid, refused, found, falseAlarms)
		assert.Greater(t, refused, valid/10, name)
		assert.Greater(t, valid-refused, valid/10, name)
		assert.GreaterOrEqual(t, found, refused*97/100, name)
	}
}

func oldVersion(trial updateTrial) string { return trial.old }
func newVersion(trial updateTrial) string { return trial.updated }

func streamOf(trials []updateTrial, version func(updateTrial) string) string {
	var stream strings.Builder
	for _, trial := range trials {
		stream.WriteString("\n---\n" + version(trial))
	}
	return "# trials" + stream.String()
}

func trialName(objectName string) string {
	name, _, _ := strings.Cut(objectName, ".")
	return name
}

// send has kubectl send one version of each trial.
func send(t *testing.T, server *lab.Cluster, trials []updateTrial, version func(updateTrial) string, args ...string) (accepted []updateTrial, errors string) {
	t.Helper()
	result := server.Shell(t).Reading(streamOf(trials, version)).Try(t, "kubectl", append(args, "--namespace=trials", "--validate=false", "--output=name", "--filename=-")...)
	names := map[string]bool{}
	for name := range strings.FieldsSeq(result.Stdout) {
		names[trialName(path.Base(name))] = true
	}
	return slices.DeleteFunc(slices.Clone(trials), func(trial updateTrial) bool { return !names[trial.name] }), result.Stderr
}

func sentBy(method string, trials []updateTrial) []updateTrial {
	return slices.DeleteFunc(slices.Clone(trials), func(trial updateTrial) bool { return trial.method != method })
}

// refusedByServer returns the server's refusal, or "", for each trial of which either version could be created.
func refusedByServer(t *testing.T, server *lab.Cluster, trials []updateTrial) map[string]string {
	t.Helper()
	trials, _ = send(t, server, trials, newVersion, "create", "--dry-run=server")
	verdicts := map[string]string{}
	for i, verbs := range [][2][]string{
		{{"apply"}, {"apply", "--openapi-patch=false"}},
		{{"apply", "--server-side"}, {"apply", "--server-side", "--force-conflicts"}},
		{{"create"}, {"replace"}},
	} {
		created, _ := send(t, server, sentBy(syncMethods()[i], trials), oldVersion, verbs[0]...)
		settle(t, server, created)
		accepted, errors := send(t, server, created, newVersion, append(verbs[1], "--dry-run=server")...)
		for _, trial := range created {
			if verdicts[trial.name] = ""; !slices.Contains(accepted, trial) {
				verdicts[trial.name] = regexp.MustCompile(`"`+trial.name+`(\.[a-z.]+)?" is (invalid|forbidden).*`).FindString(errors) + " (refused)"
			}
		}
	}
	return verdicts
}

// settle does what time and controllers would: it binds the claims and waits for the CRDs.
func settle(t *testing.T, server *lab.Cluster, trials []updateTrial) {
	t.Helper()
	var volumes, statuses strings.Builder
	for _, trial := range trials {
		if trial.kind != "PersistentVolumeClaim" {
			continue
		}
		var claim struct {
			Spec struct {
				VolumeName string
				Resources  struct{ Requests struct{ Storage string } }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(trial.old), &claim))
		start := "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {namespace: trials, name: " + trial.name + "}\n"
		if claim.Spec.VolumeName == "" {
			volumes.WriteString(start + "spec: {volumeName: bound}\n")
		}
		statuses.WriteString(start + "status: {phase: Bound, capacity: {storage: " + claim.Spec.Resources.Requests.Storage + "}}\n")
	}
	bind := []string{"apply", "--server-side", "--field-manager=binder", "--validate=false", "--filename=-"}
	server.Shell(t).Reading(volumes.String()).Run(t, "kubectl", bind...)
	server.Shell(t).Reading(statuses.String()).Run(t, "kubectl", append(bind, "--subresource=status")...)
	server.Kubectl(t, "wait", "--for=condition=Established", "--timeout=5m", "crd", "--all")
}

func refusedByDiff(t *testing.T, setting string, trials []updateTrial) map[string]string {
	t.Helper()
	shell := lab.NewShell(t)
	fixture.Files{
		"root.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: trials}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: objects}
  destination: {name: lab, namespace: trials}
`,
		"old/objects/setting.yaml": setting, "old/objects/trials.yaml": streamOf(trials, oldVersion),
		"new/objects/setting.yaml": setting, "new/objects/trials.yaml": streamOf(trials, newVersion),
	}.Write(t, shell.Dir)
	return refusalsIn(runDiff(t, shell, "old", "new", "--root=root.yaml", "--kube-version=1.34"))
}

func refusalsIn(report diffReport) map[string]string {
	verdicts := map[string]string{}
	for _, hazard := range report.Hazards {
		if hazard.Name == "immutable" {
			verdicts[trialName(hazard.Object.Name)] = hazard.Message
		}
	}
	return verdicts
}
