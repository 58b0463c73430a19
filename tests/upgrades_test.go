package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestUpgradeRecordsReachEveryCommand(t *testing.T) {
	t.Parallel()
	w, run := updater(t, fixture.Files{
		"aicr.yaml": "spec: {recipe: {data: data, overlay: base}, bundle: {input: {overrides: own.yaml}, output: {target: out}, " +
			"deployment: {deployer: argocd, repoPath: out, repo: 'https://git.example.com/gitops.git'}}}",
		"own.yaml":                "# mine\nversions:\n\nvalues:\n",
		"data/overlays/base.yaml": "{metadata: {name: base}, spec: {componentRefs: [{name: web, " + chartFields + ", version: 1.2.3}]}}",
		"data/registry.yaml":      "components: [{name: web, upgrades: {file: web.yaml}}]",
		"data/web.yaml": `transitions:
  - {from: "<1.2.4", to: "=1.2.4", verdict: safe}
  - from: "<1.3.0"
    to: ">=1.3.0 <2.0.0"
    verdict: manual
    summary: A table is renamed.
    reversible: false
    stepsByDeployer: [{deployers: [argocd], steps: [{description: Sync twice.}]}, {steps: [{description: Upgrade twice.}]}]`,
	})
	assert.Regexp(t, `web +1.2.3 +1.2.4 \(safe\) +1.3.0 \(manual\) +2.0.0 \(blocked\)`, run(1, "outdated").stdout)
	assert.Contains(t, run(2, "update web").stderr, "stop at 1.3.0 first, with aicr update web --to 1.3.0")
	run(2, "update web --to 2.0.0")

	w.exits(0, "bundle")
	fixture.Commit(t, w.dir, nil)
	run(0, "update web --patch")
	assert.Equal(t, "# mine\nversions: {web: 1.2.4}\n\nvalues:\n", readFile(t, w.path("own.yaml")))
	w.exits(0, "bundle")
	run(0, "check --base HEAD")

	assert.Contains(t, run(0, "update web --minor").stderr, "takes steps by hand")
	w.exits(0, "bundle")
	const hazard = "hazard upgrade: web on in-cluster\n  the catalogue calls the upgrade of web from 1.2.3 to 1.3.0 manual: A table is renamed.\n" +
		"  to do: take these steps, and accept this hazard:\n  1. Sync twice.\n"
	assert.Contains(t, run(1, "check --base HEAD").stdout, hazard)
	w.env = append(w.env, "AICR_CACHE_DIR="+t.TempDir())
	assert.Contains(t, w.exits(1, "check", "--base", "HEAD", "--offline").stdout, hazard, "it needs no chart")

	fixture.Commit(t, w.dir, nil)
	run(0, "update web --to 1.2.4")
	w.exits(0, "bundle")
	assert.Contains(t, strings.Join(strings.Fields(run(1, "check --base HEAD").stdout), " "), "past an upgrade that the catalogue says cannot be undone")
}

func TestADowngradeIsAHazardOnlyWithCRDs(t *testing.T) {
	t.Parallel()
	for crds, want := range map[string]int{"": 0, fixture.CRD("example.com", "v1", "Widget", "widgets"): 1} {
		w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, path: a}]", "a/templates/a.yaml": configMap("a", "a: b"), "a/crds/a.yaml": crds})
		for _, version := range []string{"1.9.0", "1.10.0"} {
			w.write(fixture.Files{"a/Chart.yaml": "{apiVersion: v2, name: a, version: " + version + "}"})
			w.exits(0, "bundle", "-r", "recipe.yaml", "-o", version)
		}
		w.exits(0, "diff", "1.9.0", "1.10.0", "--fail-on", "any")
		w.exits(want, "diff", "1.10.0", "1.9.0", "--fail-on", "upgrade")
	}
}

func TestUsersAddDisruptionsOfTheirOwn(t *testing.T) {
	t.Parallel()
	rows := regexp.MustCompile("(?s)```yaml\n(disruptions:.*?)```").FindStringSubmatch(manual(t)["docs/user/disruption.md"])[1]
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, manifestFiles: [a.yaml]}]", "rows.yaml": rows, "bad.yaml": "disruptions:\n- {of: A.b, effect: c}"})
	for _, version := range []string{"a", "b"} {
		w.write(fixture.Files{"a.yaml": "{apiVersion: example.com/v1, kind: StorageCluster, metadata: {name: a}, spec: {version: " + version + ", nodeSelector: {pool: gpu}}}"})
		w.exits(0, "bundle", "-r", "recipe.yaml", "-o", version)
	}
	w.exits(0, "diff", "a", "b", "--fail-on", "any")
	said := w.exits(1, "diff", "a", "b", "--fail-on", "disruption", "--disruptions", "rows.yaml").stdout
	assert.Contains(t, strings.Join(strings.Fields(said), " "), "which remounts the volumes of every node with pool=gpu, one node at a time")
	assert.Contains(t, w.exits(2, "diff", "a", "b", "--disruptions", "bad.yaml").stderr, "bad.yaml:2: the row does not say what sets it off")
}
