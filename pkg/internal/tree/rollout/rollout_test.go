package rollout_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/rollout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// play returns a line for each obstacle, which starts with "!" if there is proof.
func play(t *testing.T, tree *model.Tree) string {
	t.Helper()
	require.NoError(t, model.Incomplete(tree.Units))
	table, err := quirks.LoadReferences()
	require.NoError(t, err)
	facts := rollout.NewFacts(table)
	tree.EachObject(func(whole manifest.Object, uses []model.Use) {
		facts.Add(uses[0].Object().Outline, whole, workload.Of(whole))
	})
	var lines []string
	for _, o := range rollout.Play(t.Context(), tree, facts) {
		name := o.Unit.Name
		if o.Index >= 0 {
			name = o.Object().Name
		}
		lines = append(lines, map[bool]string{true: "!"}[o.IsProven]+name+o.Message)
	}
	return strings.Join(lines, "\n")
}

const creating = "syncPolicy: {syncOptions: [CreateNamespace=true]}"

// inApplications has a root that is written by hand deploy a chart for each text, as u0, u1 and so on, in waves or in no order.
func inApplications(t *testing.T, inWaves bool, texts ...string) *model.Tree {
	t.Helper()
	files := treetest.Files{"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML()}
	for i, text := range texts {
		app := treetest.App{Name: fmt.Sprint("u", i), Path: fmt.Sprint("u", i), Spec: creating}
		if inWaves {
			app.Metadata = treetest.Wave(i)
		}
		files["apps/all.yaml"] += app.YAML()
		files = files.With(treetest.Chart(app.Path, escaped(text)))
	}
	return files.Walk(t)
}

// escaped keeps the braces of flow style from Helm, and lets << and >> stand for its own.
func escaped(text string) string { return strings.NewReplacer("<<", "{{", ">>", "}}").Replace(text) }

// inReleases is inApplications for a bundle that Helm installs.
func inReleases(t *testing.T, texts ...string) *model.Tree {
	t.Helper()
	files := treetest.Files{}
	for i, text := range texts {
		files = files.With(treetest.Chart(fmt.Sprint("001-u", i), escaped(text)))
	}
	return treetest.Bundle{Files: files}.WalkWith(t, walk.Options{})
}

func core(kind, name, fields string) string { return treetest.Object("v1", kind, name, fields) }

func template(pod, container string) string {
	return "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web, " + container + "}], " + pod + "}}"
}

func deployment(name, pod, container string) string {
	return treetest.Object("apps/v1", "Deployment", name, "spec: {"+template(pod, container)+"}")
}

func job(name, annotations, pod string) string {
	return treetest.Object("batch/v1", "Job", name+", annotations: {"+annotations+"}", "spec: {"+template("restartPolicy: Never, "+pod, "")+"}")
}

func storageClass(mode string) string {
	return treetest.Object("storage.k8s.io/v1", "StorageClass", "fast", "volumeBindingMode: "+mode)
}

func claim() string {
	return core("PersistentVolumeClaim", "data", "spec: {storageClassName: fast}")
}

const mountsClaim = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"

func TestEachNeedMustComeFirst(t *testing.T) {
	t.Parallel()
	for says, pair := range map[string][2]string{
		"w needs the CRD of its kind":               {treetest.Object("example.com/v1", "Widget", "w", ""), treetest.CRD("Widget", "Cluster", "")},
		"c needs the namespace far":                 {treetest.ConfigMap("c, namespace: far"), core("Namespace", "far", "")},
		"web needs ServiceAccount shop/a":           {deployment("web", "serviceAccountName: a", ""), core("ServiceAccount", "a", "")},
		"web needs PriorityClass a":                 {deployment("web", "priorityClassName: a", ""), treetest.Object("scheduling.k8s.io/v1", "PriorityClass", "a", "")},
		"web needs RuntimeClass a":                  {deployment("web", "runtimeClassName: a", ""), treetest.Object("node.k8s.io/v1", "RuntimeClass", "a", "")},
		"web needs ConfigMap shop/a":                {deployment("web", "volumes: [{name: v, projected: {sources: [{configMap: {name: a}}]}}]", "volumeMounts: [{name: v}]"), treetest.ConfigMap("a")},
		"web needs Secret shop/a":                   {deployment("web", "", "envFrom: [{secretRef: {name: a}}]"), treetest.Object("bitnami.com/v1alpha1", "SealedSecret", "a", "")},
		"web needs PersistentVolumeClaim shop/data": {deployment("web", mountsClaim, ""), claim()},
		"data needs StorageClass fast":              {claim(), storageClass("Immediate")},
		"u0 does not render without the API example.com/v1": {
			`<< if not (.Capabilities.APIVersions.Has "example.com/v1") >><< fail "no" >><< end >>`, treetest.CRD("Widget", "Cluster", ""),
		},
	} {
		user, provider := pair[0], pair[1]
		assert.Equal(t, "!"+says+", which comes with u1, in a later wave", play(t, inReleases(t, user, provider)))
		assert.Empty(t, play(t, inReleases(t, provider, user)), says)
	}
}

func TestWithoutAWaitThereIsNoProofOrNoObstacle(t *testing.T) {
	t.Parallel()
	const says = "web needs ServiceAccount shop/a, which comes with u1, in a later wave"
	account, pods := core("ServiceAccount", "a", ""), template("serviceAccountName: a, nodeSelector: {pool: gpu}", "")
	assert.Equal(t, says, play(t, inApplications(t, true, deployment("web", "serviceAccountName: a", ""), account)), "only argocd-cm makes such a root wait")
	assert.Equal(t, says, play(t, inReleases(t, treetest.Object("apps/v1", "DaemonSet", "web", "spec: {"+pods+"}"), account)))
	lenient := treetest.Object("apps/v1", "Deployment", "web", "spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}, "+pods+"}")
	assert.Equal(t, says, play(t, inReleases(t, lenient, account)), "Helm does not wait for its one Pod")
	assert.Equal(t, "web needs ConfigMap shop/c, which comes with u1, in a later wave", play(t, inReleases(t, deployment("web", "volumes: [{name: v, configMap: {name: c}}]", ""), treetest.ConfigMap("c"))), "nothing mounts it")
	guarded := `<< if not (.Capabilities.APIVersions.Has "example.com/v1") >><< fail "no" >><< end >>`
	assert.Equal(t, "u0 does not render without the API example.com/v1, which comes with u1, in a later wave", play(t, inApplications(t, true, guarded, treetest.CRD("Widget", "Cluster", ""))))
	for _, user := range []string{
		treetest.Object("apps/v1", "Deployment", "web", "spec: {paused: true, "+pods+"}"),
		treetest.Object("apps/v1", "Deployment", "web", "spec: {replicas: 0, "+pods+"}"),
		treetest.Object("batch/v1", "CronJob", "web", "spec: {jobTemplate: {spec: {"+pods+"}}}"),
		job("web", "helm.sh/hook: pre-delete", "serviceAccountName: a"),
		deployment("web, annotations: {argocd.argoproj.io/ignore-healthcheck: 'true'}", "serviceAccountName: a", ""),
		deployment("web", "serviceAccountName: default, volumes: [{configMap: {name: c, optional: true}}]", ""),
		`<< if .Capabilities.APIVersions.Has "example.com/v1" >>` + "\n" + treetest.Object("example.com/v1", "Widget", "w", "") + "<< end >>",
	} {
		assert.Empty(t, play(t, inApplications(t, true, user, account+core("ServiceAccount", "default", "")+treetest.ConfigMap("c")+treetest.CRD("Widget", "Cluster", ""))), user)
	}
}

func healthCheckFor(kind string) string {
	return core("ConfigMap", "argocd-cm, namespace: argocd", "data: {resource.customizations.health."+kind+": return hs}")
}

func TestARootThatIsWrittenByHandWaitsIfItsSettingsSaySo(t *testing.T) {
	t.Parallel()
	const says = "w needs the CRD of its kind, which comes with u1, in a later wave"
	widget, crd := treetest.Object("example.com/v1", "Widget", "w", ""), treetest.CRD("Widget", "Cluster", "")
	assert.Equal(t, says, play(t, inApplications(t, true, widget, crd)))
	assert.Equal(t, "!"+says, play(t, inApplications(t, true, widget, crd+healthCheckFor("argoproj.io_Application"))))
}

func TestAHookNeedsThingsBeforeItsPhase(t *testing.T) {
	t.Parallel()
	const says, uses = "!job needs ServiceAccount shop/z, which comes only in ", "serviceAccountName: z"
	account, hookAccount := core("ServiceAccount", "z", ""), core("ServiceAccount", "z, annotations: {helm.sh/hook: pre-install}", "")
	for _, c := range []struct{ objects, underArgoCD, underHelm string }{
		{job("job", "helm.sh/hook: pre-install", uses) + account, says + "Sync wave 0, after PreSync wave 0, which waits for it", says + "the install itself, after a pre-install hook of weight 0, which waits for it"},
		{job("job", "helm.sh/hook: pre-upgrade", uses) + account, says + "Sync wave 0, after PreSync wave 0, which waits for it", ""},
		{job("job", "helm.sh/hook: pre-install", uses) + hookAccount, "", "!job needs ServiceAccount shop/z, which comes only after it, since Helm runs the hooks of one weight by name"},
		{job("job", "argocd.argoproj.io/sync-wave: '-1'", uses) + account, says + "Sync wave 0, after Sync wave -1, which waits for it", ""},
		{job("job", "helm.sh/hook: post-install", uses) + account, "", ""},
	} {
		assert.Equal(t, c.underArgoCD, play(t, inApplications(t, true, c.objects)))
		assert.Equal(t, c.underHelm, play(t, inReleases(t, c.objects)))
	}
}

func TestOnlyArgoCDWaitsForARoute(t *testing.T) {
	t.Parallel()
	route := treetest.Object("gateway.networking.k8s.io/v1", "HTTPRoute", "door", "spec: {rules: [{backendRefs: [{name: web}]}]}")
	assert.Equal(t, "door needs Service shop/web, which comes with u1, in a later wave", play(t, inApplications(t, true, route, core("Service", "web", ""))))
	assert.Empty(t, play(t, inReleases(t, route, core("Service", "web", ""))))
}

func TestAClaimMayWaitForItsFirstPod(t *testing.T) {
	t.Parallel()
	const says = "data is of the class fast, and so waits for its first Pod, "
	waiting, pod := storageClass("WaitForFirstConsumer"), deployment("web", mountsClaim, "")
	assert.Equal(t, "!"+says+"which comes with u1, in a later wave", play(t, inReleases(t, waiting+claim(), pod)))
	assert.Equal(t, says+"but the roll-out starts none that mounts it", play(t, inReleases(t, waiting+claim())))
	nightly := treetest.Object("batch/v1", "CronJob", "nightly", "spec: {jobTemplate: {spec: {"+template(mountsClaim, "")+"}}}")
	assert.Equal(t, says+"but the roll-out starts none that mounts it", play(t, inReleases(t, waiting+claim()+nightly)))
	assert.Empty(t, play(t, inReleases(t, waiting, claim()+pod)))
	assert.Empty(t, play(t, inReleases(t, waiting+claim()+core("PersistentVolume", "disk", "spec: {claimRef: {name: data, namespace: shop}}"), pod)))
	ordered := healthCheckFor("argoproj.io_Application")
	assert.Equal(t, "!"+says+"which comes with u1, in a later wave", play(t, inApplications(t, true, ordered+waiting+claim(), pod)))
	lenient := strings.Replace(ordered, "return hs", "return hs, resource.customizations.health.PersistentVolumeClaim: return hs", 1)
	assert.Equal(t, says+"which comes with u1, in a later wave", play(t, inApplications(t, true, lenient+waiting+claim(), pod)))
	assert.Empty(t, play(t, inReleases(t, storageClass("Immediate")+claim(), pod)))
}

func TestUnitsInNoOrderMayWaitInACircle(t *testing.T) {
	t.Parallel()
	side := func(own, other, phase string) string {
		return core("ServiceAccount", own, "") + job("job-"+own, "argocd.argoproj.io/hook: "+phase, "serviceAccountName: "+other)
	}
	assert.Equal(t, "!job-a needs ServiceAccount shop/b, which comes with u1 only after Job shop/job-b, and that needs ServiceAccount shop/a, "+
		"which comes with u0 only after the first, so they wait in a circle", play(t, inApplications(t, false, side("a", "b", "PreSync"), side("b", "a", "PreSync"))))
	assert.Empty(t, play(t, inApplications(t, false, side("a", "b", "PreSync"), side("b", "a", "Sync"))))

	var ring []string
	for i := range 9 {
		ring = append(ring, side(fmt.Sprint("a", i), fmt.Sprint("a", (i+1)%9), "PreSync"))
	}
	assert.Contains(t, play(t, inApplications(t, false, ring...)), "which comes with u4 only after 5 more of these waits, and the last ends only after the first")

	resource, crd := func(kind string) string { return treetest.Object("example.com/v1", kind, "x", "") }, func(kind string) string { return treetest.CRD(kind, "Cluster", "") }
	assert.Contains(t, play(t, inApplications(t, false, crd("A")+resource("B"), crd("B")+resource("A"))), "circle")
	guarded := `<< if .Capabilities.APIVersions.Has "example.com/v1/A" >>` + "\n" + resource("A") + "<< end >>"
	assert.Empty(t, play(t, inApplications(t, false, crd("A")+resource("B"), crd("B")+guarded)))
}

func TestAParentAndItsChildren(t *testing.T) {
	t.Parallel()
	with := func(child treetest.App, beside string) string {
		child.Name, child.Path = "child", "child"
		return play(t, treetest.Files{
			"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "apps/all.yaml": child.YAML() + beside, "child/crd.yaml": treetest.CRD("Widget", "Cluster", ""),
		}.Walk(t))
	}
	widget := func(options string) string {
		return treetest.Object("example.com/v1", "Widget", "w, annotations: {argocd.argoproj.io/sync-wave: '1', argocd.argoproj.io/sync-options: "+options+"}", "")
	}
	assert.Equal(t, "!w needs the CRD of its kind, which comes with child, and Argo CD creates that only after a dry run that needs the CRD too", with(treetest.App{}, widget("Prune=false")))
	assert.Empty(t, with(treetest.App{}, widget("SkipDryRunOnMissingResource=true")))

	project := func(wave int) string {
		return treetest.Object("argoproj.io/v1alpha1", "AppProject", "shop, "+treetest.Wave(wave), "")
	}
	assert.Empty(t, with(treetest.App{Spec: "project: shop"}, project(0)))
	assert.Equal(t, "child needs AppProject shop, which comes with root, in a later wave", with(treetest.App{Spec: "project: shop"}, project(1)))
	assert.Equal(t, "child needs AppProject media, which nothing creates, though the repository declares its projects: shop", with(treetest.App{Spec: "project: media"}, project(0)))
	assert.Empty(t, with(treetest.App{Spec: "project: media"}, ""))
}

func TestOneCauseIsToldOnce(t *testing.T) {
	t.Parallel()
	var widgets strings.Builder
	for i := range 300 {
		widgets.WriteString(treetest.Object("example.com/v1", "Widget", fmt.Sprint("w", i), ""))
	}
	assert.Equal(t, "!w0 needs the CRD of its kind, which comes with u1, in a later wave", play(t, inReleases(t, widgets.String(), treetest.CRD("Widget", "Cluster", ""))))
}
