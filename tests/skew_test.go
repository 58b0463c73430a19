package tests

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// storeChart has a claim while the value at key is on. Version 1 refuses a mode that only version 2 knows.
func storeChart(t *testing.T, version, key string) fixture.Chart {
	t.Helper()
	return fixture.NewChart(t, "store", version, fixture.Files{
		"templates/all.yaml": `{{ if and (eq .Chart.Version "1.0.0") (eq (toString .Values.mode) "new") }}{{ fail "no such mode" }}{{ end }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: store}}
{{- if .Values.` + key + ` }}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
{{- end }}`,
	})
}

type bumping struct {
	*workspace
	charts *fixture.Repository
	url    string
}

// newBumping has a bundle of store 1.0.0, whose claim version 2.0.0 wants under another key.
func newBumping(t *testing.T, flags ...string) bumping {
	t.Helper()
	b := bumping{workspace: newWorkspace(t, nil)}
	b.charts, b.url = serveCharts(t, storeChart(t, "1.0.0", "persistence"), storeChart(t, "2.0.0", "storage"))
	b.use("1.0.0", "persistence: true, mode: old, note: a")
	b.exits(0, append([]string{"bundle", "-r", "recipe.yaml", "--repo", repoURL, "-o", "bundle"}, flags...)...)
	return b
}

func (b bumping) use(version, overrides string) {
	b.write(fixture.Files{"recipe.yaml": fmt.Sprintf("componentRefs:\n- {name: store, namespace: a, source: %q, version: %s, overrides: {%s}}\n", b.url, version, overrides)})
}

func TestABumpPrunesNothingOnItsWay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ overrides, flags, refusal string }{
		"a renamed value":            {"storage: true, mode: old, note: a", "", "prune PersistentVolumeClaim data"},
		"the same, vendored":         {"storage: true, mode: old, note: a", "--vendor-charts", "prune PersistentVolumeClaim data"},
		"the same, with --force":     {"storage: true, mode: old, note: a", "--force", "prune PersistentVolumeClaim data"},
		"the same, ordered too late": {"storage: true, mode: old, note: a", "--argocd-ordered-upgrades", "prune PersistentVolumeClaim data"},
		"the same, another branch":   {"storage: true, mode: old, note: a", "--revision=HEAD", "prune PersistentVolumeClaim data"},
		"the same, allowed":          {"storage: true, mode: old, note: a", "--allow-skew", ""},
		"a value that fails":         {"persistence: true, storage: true, mode: new, note: a", "", "that fails"},
		"a harmless removal":         {"persistence: true, storage: true, mode: old", "", ""},
		"a claim that is to go":      {"mode: old, note: a", "", ""},
		"offline, a changed value":   {"persistence: true, mode: new, note: a", "--offline", ""},
		"offline, a removed value":   {"persistence: true, mode: old", "--offline", "prune what needs note; that chart cannot be fetched"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBumping(t, "-d", "argocd")
			before := b.read("bundle")
			b.use("2.0.0", c.overrides)
			if c.refusal == "" {
				b.bundle(strings.Fields(c.flags)...)
				assert.Contains(t, b.read("bundle")["001-store/application.yaml"], "2.0.0")
				return
			}
			said := b.exits(2, bundleArgs(strings.Fields(c.flags)...)...).stderr
			assert.Contains(t, said, "error: recipe.yaml:2: store gets a new chart and new values at once. Argo CD may first render 1.0.0 with the new values, and "+c.refusal)
			assert.Regexp(t, "two commits.*--argocd-ordered-upgrades.*--allow-skew", said)
			assert.Equal(t, before, b.read("bundle"))
		})
	}
}

func TestABumpThatIsSafeFetchesNothing(t *testing.T) {
	t.Parallel()
	adding := newBumping(t, "-d", "argocd")
	adding.use("2.0.0", "persistence: true, storage: true, mode: old, note: a")
	adding.bundle()
	assert.Empty(t, adding.charts.Requests())

	ordered := newBumping(t, "-d", "argocd", "--argocd-ordered-upgrades")
	ordered.use("2.0.0", "storage: true")
	ordered.bundle("--argocd-ordered-upgrades")
	assert.Empty(t, ordered.charts.Requests())
}

func TestTwoRunsDoNotReplaceTwoCommits(t *testing.T) {
	t.Parallel()
	b := newBumping(t, "-d", "argocd")
	b.runGit("init --quiet", "add .", "commit --quiet -m first")
	b.use("2.0.0", "persistence: true, storage: true")
	b.bundle()
	b.use("2.0.0", "storage: true")
	assert.Contains(t, b.exits(2, bundleArgs()...).stderr, "prune PersistentVolumeClaim data")
	b.runGit("commit --quiet -m second bundle")
	b.bundle()
}

func TestAnApplicationAtATagSeesNoNewValues(t *testing.T) {
	t.Parallel()
	b := newBumping(t, "-d", "argocd", "--revision", "v1.0.0")
	b.use("2.0.0", "storage: true")
	b.exits(2, bundleArgs("--revision", "v1.0.0")...)
	b.bundle("--revision", "v1.1.0")
}

func TestOnlyAMergeIntoTheDeployedBranchBringsABump(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		bumped, other string
		code          int
	}{{"main", "topic", 0}, {"topic", "main", 2}} {
		b := newBumping(t, "-d", "argocd", "--repo-path", "bundle")
		b.runGit("init --quiet --initial-branch "+c.bumped, "add .", "commit --quiet -m first", "branch "+c.other)
		b.use("2.0.0", "storage: true")
		b.bundle("--allow-skew")
		b.runGit("commit --quiet --all -m bump", "switch --quiet "+c.other, "merge --quiet --no-ff --no-commit "+c.bumped)
		b.exits(c.code, bundleArgs()...)
	}
}

func TestTerraformGetsItsChartLateToo(t *testing.T) {
	t.Parallel()
	b := newBumping(t, "-d", "argocd-terraform")
	b.use("2.0.0", "storage: true")
	said := b.exits(2, "bundle", "-r", "recipe.yaml", "--repo", repoURL, "-o", "bundle", "-d", "argocd-terraform").stderr
	assert.Contains(t, said, "prune PersistentVolumeClaim data")
	assert.NotContains(t, said, "ordered-upgrades")
}

func TestManifestsThatCrossTheSizeOfAReleaseStopTheRun(t *testing.T) {
	t.Parallel()
	const size = 150_000
	settings := func(count int) fixture.Files {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: part%d}, binaryData: {a: %s}}\n", i, base64.StdEncoding.EncodeToString([]byte(noise(size * (i + 1))[size*i:])))
		}
		return fixture.Files{"all.yaml": text.String(), "recipe.yaml": "componentRefs: [{name: app, namespace: a, allowSecrets: true, rawManifestFiles: [all.yaml]}]"}
	}
	for _, deployer := range []string{"helm", "flux"} {
		w, run := newWorkspace(t, settings(1)), []string{"bundle", "-r", "recipe.yaml", "-d", deployer, "-o", "bundle"}
		w.exits(0, run...)
		before := w.read("bundle")
		w.write(settings(4))
		assert.Regexp(t, "recipe.yaml:1: the manifests of app have crossed .*: configmap-part0 from app to app-config-[a-h]\n", w.exits(2, run...).stderr)
		assert.Equal(t, before, w.read("bundle"))
		w.exits(0, append(run, "--force")...)
		w.write(settings(5))
		w.exits(0, run...)
		w.write(settings(1))
		assert.Regexp(t, "configmap-part0 from app-config-[a-h] to app\n", w.exits(2, run...).stderr)
	}
}
