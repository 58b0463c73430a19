package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func findings(t *testing.T, tree *model.Tree) (found []string) {
	t.Helper()
	for _, finding := range verify.Run(t.Context(), tree, verify.Options{}).Findings {
		found = append(found, strings.TrimSpace(fmt.Sprint(finding.Severity, " ", finding.Rule, " ", finding.Field)))
	}
	return found
}

func pod(fields string) string {
	return treetest.Object("v1", "Pod", "a", "spec: {containers: [{name: a, image: a, "+fields+"}]}")
}

func job(metadata, fields string) string {
	return treetest.Object("batch/v1", "Job", "a, "+metadata, "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}, "+fields+"}")
}

func TestRulesOfOneApplication(t *testing.T) {
	t.Parallel()
	const replace, serverSide = "syncPolicy: {syncOptions: [Replace=true]}", "syncPolicy: {syncOptions: [ServerSideApply=true]}"
	options := func(text string) string { return "annotations: {argocd.argoproj.io/sync-options: '" + text + "'}" }
	for _, c := range []struct {
		spec, objects string
		want          []string
	}{
		{"", pod(""), nil},
		{"syncPolicy: {automatd: {}}", "", []string{"error renders-nothing", "warning unknown-field"}},
		{"syncPolicy: {automated: {allowEmpty: true}}", "", nil},
		{"", job("annotations: {argocd.argoproj.io/hook: Sync}", "ttlSecondsAfterFinished: 1"), []string{"error only-hooks"}},
		{"", pod("") + job("annotations: {argocd.argoproj.io/hook: presync}", ""), []string{"warning unknown-hook"}},
		{"", pod("") + job("annotations: {argocd.argoproj.io/hook: Skip}", ""), nil},
		{"", job("", "ttlSecondsAfterFinished: 1"), []string{"warning expiring-job"}},
		{replace, job(options("Replace=false"), ""), []string{"warning sync-options"}},
		{replace, job(options("Force=true"), ""), nil},
		{serverSide, job(options("Force=true"), ""), []string{"error sync-options"}},
		{serverSide, treetest.Object("a.k8s.io/v1", "A", "a", "spec: {b: null}"), []string{"warning null-field spec.b"}},
		{"", pod("imag: a"), []string{"warning unknown-field spec.containers[0].imag"}},
		{serverSide, pod("imag: a, ports: [{containerPort: 0}]"), []string{"error unknown-field spec.containers[0].imag", "error invalid-object spec.containers[0].ports[0].containerPort"}},
		{"", treetest.ConfigMap("a") + treetest.ConfigMap("a"), []string{"warning repeated-object"}},
		{"", treetest.Object("v1", "Secret", "a", "stringData: {a: b}"), []string{"warning clear-secret"}},
		{"syncPolicy: {syncOptions: [CreateNamespace=true]}", treetest.ConfigMap("a, namespace: other"), []string{"warning missing-namespace"}},
	} {
		tree := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Spec: c.spec}.YAML(), "m/all.yaml": c.objects}.Walk(t)
		assert.Equal(t, c.want, findings(t, tree), "%s\n%s", c.spec, c.objects)
	}
}

func TestWhatIsNeededMustComeFirst(t *testing.T) {
	t.Parallel()
	const lateConfig = "warning late-config spec.containers[0].envFrom[0].configMapRef.name"
	for wave, want := range map[int][]string{0: nil, 1: {lateConfig, "warning late-crd"}, 2: {lateConfig, "warning late-crd"}} {
		assert.Equal(t, want, findings(t, treetest.Files{
			"root.yaml":     treetest.App{Name: "root", Path: "apps"}.YAML(),
			"apps/all.yaml": treetest.App{Name: "user", Path: "user", Metadata: treetest.Wave(1)}.YAML() + treetest.App{Name: "base", Path: "base", Metadata: treetest.Wave(wave)}.YAML(),
			"user/all.yaml": treetest.Object("example.com/v1", "A", "a", "") + pod("envFrom: [{configMapRef: {name: map}}]"),
			"base/all.yaml": treetest.CRD("A", "Cluster", "") + treetest.ConfigMap("map"),
		}.Walk(t)), wave)
	}
}

func TestARuleWhoseNeedIsUnmetSaysNotChecked(t *testing.T) {
	t.Parallel()
	files := treetest.Chart("c", treetest.Object("v1", "ConfigMap", "a", "data: {a: x{{ randAlpha 20 }} }")).With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "c"}.YAML()})
	assert.Equal(t, []string{"warning unstable-render"}, findings(t, files.Walk(t)))
	once := files.WalkWith(t, walk.Options{})
	assert.Equal(t, []string{"warning not-checked"}, findings(t, once))
	found := verify.Run(t.Context(), once, verify.Options{}).Findings
	assert.Equal(t, found, verify.Run(t.Context(), once, verify.Options{Like: found}).Findings, "check finds it on the base too, and so does not call it new")
}

func releasesIn(t *testing.T, files treetest.Files) *model.Tree {
	t.Helper()
	return treetest.Bundle{Files: files}.WalkWith(t, walk.Options{})
}

func TestHelmReleasesShareOnlyTheCRDsOfTheirCRDsFolders(t *testing.T) {
	t.Parallel()
	crd, other := treetest.CRD("A", "Cluster", ""), treetest.CRD("A", "Cluster", "b: {type: string}")
	assert.Equal(t, []string{"error shared-object"}, findings(t, releasesIn(t, treetest.Chart("001-a", crd).With(treetest.Chart("002-b", crd)))))
	files := treetest.Chart("001-a", "").With(treetest.Chart("002-b", "")).With(treetest.Files{"001-a/crds/a.yaml": crd, "002-b/crds/a.yaml": other})
	assert.Equal(t, []string{"warning shared-object"}, findings(t, releasesIn(t, files)), "the second overwrites the first")
	assert.Empty(t, findings(t, treetest.Bundle{Files: files, Policy: apply.Helm{LeavesCRDs: true}}.WalkWith(t, walk.Options{})))
	assert.Empty(t, findings(t, releasesIn(t, files.With(treetest.Files{"002-b/crds/a.yaml": strings.Replace(crd, "metadata: {", "metadata: {labels: {a: b}, ", 1)}))))
}

func TestAReleaseIsHeldToNoRuleOfArgoCDs(t *testing.T) {
	t.Parallel()
	objects := job("annotations: {argocd.argoproj.io/hook: Skip}", "ttlSecondsAfterFinished: 1, paralelism: 1") + treetest.ConfigMap("a, namespace: argocd")
	tree := releasesIn(t, treetest.Chart("001-a", objects))
	assert.Nil(t, tree.Units[0].Definition)
	assert.Equal(t, []string{"warning unknown-field spec.paralelism", "warning missing-namespace"}, findings(t, tree))
	assert.NotContains(t, fmt.Sprint(verify.Run(t.Context(), tree, verify.Options{}).Findings), "Argo CD")
}

func TestAMisspeltApplicationIsAnError(t *testing.T) {
	t.Parallel()
	child := treetest.App{Name: "child", Path: "leaf"}.YAML()
	for _, slip := range [][2]string{
		{"kind: Application", "kind: application"}, {"kind: Application", "kind: AppliationSet"}, {"kind:", "Kind:"}, {"apiVersion:", "apiVerison:"},
		{"v1alpha1", "v1"}, {"argoproj.io", "argoproj.com"}, {"argoproj.io/", ""},
	} {
		files := treetest.Files{
			"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "leaf/map.yaml": treetest.ConfigMap("a"),
			"apps/map.yaml": treetest.ConfigMap("b"), "apps/child.yaml": strings.Replace(child, slip[0], slip[1], 1),
		}
		assert.Contains(t, findings(t, files.Walk(t)), "error misspelt-application", slip)
	}
	beside := treetest.Files{"root.yaml": child + strings.NewReplacer("child", "other", "Application", "Appliation").Replace(child), "leaf/map.yaml": treetest.ConfigMap("a")}
	assert.Equal(t, []string{"error misspelt-application"}, findings(t, beside.Walk(t)))
}
