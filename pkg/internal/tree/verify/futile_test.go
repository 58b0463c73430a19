package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func podOf(image string) string {
	return treetest.Object("v1", "Pod", "a", "spec: {containers: [{name: a, image: '"+image+"'}]}")
}

func TestWhatPassesASchemaAndCannotWork(t *testing.T) {
	t.Parallel()
	annotated := func(annotations string) string { return treetest.ConfigMap("a, annotations: {" + annotations + "}") }
	role := func(groups, resources string) string {
		return treetest.Object("rbac.authorization.k8s.io/v1", "Role", "a", "rules: [{verbs: [get], apiGroups: ["+groups+"], resources: ["+resources+"]}]")
	}
	hook := func(apiVersion, kind, more string) string {
		return treetest.Object(apiVersion, kind, "a, annotations: {argocd.argoproj.io/hook: Sync, "+more+"}", "")
	}
	scratch := func(medium string) string {
		return treetest.Object("v1", "Pod", "a", "spec: {containers: [{name: a, image: a, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, emptyDir: {medium: "+medium+"}}]}")
	}
	namespace := func(labels string) string {
		return treetest.Object("v1", "Namespace", "other, labels: {"+labels+"}", "")
	}
	const misspelt, resource = "warning misspelt-annotation metadata.annotations", "warning unknown-resource rules[0].resources[0]"
	for objects, want := range map[string]string{
		podOf("localhost:5000/a/b:1@sha256:" + strings.Repeat("0", 64)): "",
		podOf("a:1 @b"):        "error invalid-image spec.containers[0].image",
		podOf("example.com/A"): "error invalid-image spec.containers[0].image",

		annotated("argocd.argoproj.io/sync-wave: '-1', argocd.argoproj.io/sync-options: 'Prune=confirm, Novel=1', argocd.argoproj.io/hydrate: a"): "",

		annotated("argocd.argoproj.io/sync-waves: '1'"):             misspelt + "[argocd.argoproj.io/sync-waves]",
		annotated("argoproj.io/hook: Sync"):                         misspelt + "[argoproj.io/hook]",
		annotated("argocd.argoproj.io/sync-wave: first"):            misspelt + "[argocd.argoproj.io/sync-wave]",
		annotated("argocd.argoproj.io/sync-options: Prune=False"):   misspelt + "[argocd.argoproj.io/sync-options]",
		annotated("argocd.argoproj.io/hook: 'PreSync,Postsync'"):    misspelt + "[argocd.argoproj.io/hook]",
		annotated("argocd.argoproj.io/hook-delete-policy: Success"): misspelt + "[argocd.argoproj.io/hook-delete-policy]",

		annotated("helm.sh/hook: 'pre-install,post-upgade'"): misspelt + "[helm.sh/hook]",
		annotated("helm.sh/hook: pre-instal"):                "warning unknown-hook",

		role("'', apps", "pods/log, endpoints, deployments/scale, ingresses, users, nodes/stats, '*'"): "",

		scratch("Memory") + namespace("pod-security.kubernetes.io/enforce: baseline, pod-security.cluster.io/enforce: baseline, team: restricted"): "",

		namespace("pod-security.kubernetes.io/enforce: Baseline"):                             "error pod-security-label metadata.labels[pod-security.kubernetes.io/enforce]",
		namespace("pod-security.kubernetes.io/warn-version: '1.30'"):                          "error pod-security-label metadata.labels[pod-security.kubernetes.io/warn-version]",
		strings.Replace(scratch("memory"), "volumeMounts: [{name: v, mountPath: /v}]", "", 1): "",
		scratch("HugePages-2Mi"): "",
		scratch("memory"):        "error invalid-object spec.volumes[0].emptyDir.medium",
		namespace("security.kubernetes.io/enforce: privileged"):      "warning pod-security-label metadata.labels[security.kubernetes.io/enforce]",
		namespace("pod-security.kubernetes.io/warn-version: latest"): "",

		role("example.com", "pod"):                 "",
		role("''", "configmap"):                    resource,
		role("''", "pods/logs"):                    resource,
		role("apps", "deploymnets/scale"):          resource,
		role("networking.k8s.io", "networkpolicy"): resource,

		treetest.Object("example.com/v1", "A", "a.b-c", ""): "",
		treetest.Object("example.com/v1", "A", "a_b", ""):   "warning invalid-object metadata.name",

		hook("example.com/v1", "Setup", ""):                                                                           "warning lasting-hook",
		hook("example.com/v1", "Setup", "argocd.argoproj.io/hook-delete-policy: HookSucceeded"):                       "",
		hook("v1", "Namespace", "argocd.argoproj.io/hook-delete-policy: HookSucceeded"):                               "warning lasting-hook",
		hook("argoproj.io/v1alpha1", "Workflow", ""):                                                                  "",
		hook("v1", "ServiceAccount", ""):                                                                              "",
		treetest.App{Name: "child", Path: "leaf", Metadata: "annotations: {argocd.argoproj.io/hook: PreSync}"}.YAML(): "warning lasting-hook",
	} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/all.yaml": treetest.ConfigMap("kept") + objects, "leaf/a.yaml": treetest.ConfigMap("b")}
		assert.Equal(t, want, strings.Join(findings(t, files.Walk(t)), "\n"), objects)
	}
}

func TestAnApplicationsSyncOptionsAreSpeltExactly(t *testing.T) {
	t.Parallel()
	for option, want := range map[string][]string{"ServerSideApply=true": nil, "SeverSideApply=true": {"warning sync-options"}, "CreateNamespace=ture": {"warning sync-options"}} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Spec: "syncPolicy: {syncOptions: [" + option + "]}"}.YAML(), "m/a.yaml": treetest.ConfigMap("a")}
		assert.Equal(t, want, findings(t, files.Walk(t)), option)
	}
}

func TestAPasswordInAnImageIsNotShown(t *testing.T) {
	t.Parallel()
	for _, image := range []string{"example.com/a", "example.com", "example.com/a@sha256:0"} {
		tree := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/a.yaml": podOf("me:hunter2@" + image)}.Walk(t)
		said := fmt.Sprint(verify.Run(t.Context(), tree, verify.Options{}).Findings)
		assert.Contains(t, said, image)
		assert.NotContains(t, said, "hunter2")
	}
}

func TestACRDKeepsWhatTheClusterHasStored(t *testing.T) {
	t.Parallel()
	crd := treetest.CRD("A", "Cluster", "")
	for stored, want := range map[string][]string{"v1": nil, "v1alpha1, v1": {"error stored-version spec.versions"}} {
		live := treetest.Outlines(t, strings.Replace(crd, "spec:", "status: {storedVersions: ["+stored+"]}, spec:", 1))
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML(), "m/a.yaml": crd}
		assert.Equal(t, want, findings(t, files.WalkWith(t, walk.Options{Cluster: cluster.Cluster{}.With(live)})), stored)
	}
}

func TestAnObjectThatHelmDropsIsNamed(t *testing.T) {
	t.Parallel()
	for hook, want := range map[string][]string{"pre-install": nil, "Test": nil, "pre-instal": {"warning unknown-hook"}, "'pre-install,post-upgade'": {"warning unknown-hook"}} {
		objects := treetest.ConfigMap("kept") + treetest.ConfigMap("a, annotations: {helm.sh/hook: "+hook+"}")
		assert.Equal(t, want, findings(t, releasesIn(t, treetest.Chart("001-a", objects))), hook)
		assert.Equal(t, want, findings(t, treetest.Chart("m", objects).With(treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m"}.YAML()}).Walk(t)), hook)
	}
}

func TestThePodSecurityLabelsOfAManagedNamespace(t *testing.T) {
	t.Parallel()
	for label, want := range map[string][]string{
		"pod-security.kubernetes.io/enforce: baseline": nil, "pod-security.kubernetes.io/enforce: none": {"error pod-security-label"},
		"pod-security.kubernetes.io/enfroce: baseline": {"warning pod-security-label"},
	} {
		tree := withRoot("syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {"+label+"}}}", treetest.Files{"m/a.yaml": treetest.ConfigMap("a")}).Walk(t)
		assert.Equal(t, want, findings(t, tree), label)
	}
}
