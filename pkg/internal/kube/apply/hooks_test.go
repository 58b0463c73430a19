package apply_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
)

func TestEachPolicyHasItsOwnHooks(t *testing.T) {
	words := func(treatment apply.Treatment) string {
		var names []string
		for _, phase := range treatment.Phases.Each() {
			names = append(names, phase.String())
		}
		return map[bool]string{true: "hook "}[treatment.IsHook] + fmt.Sprint(names)
	}
	for annotations, want := range map[string][2]string{
		"":                                        {"[Sync]", "[Sync]"},
		"argo/hook: PostSync, SyncFail":           {"hook [PostSync SyncFail]", "[Sync]"},
		"argo/hook: Skip":                         {"hook []", "[Sync]"},
		"argo/hook: presync":                      {"hook []", "[Sync]"},
		"helm/hook: pre-install,post-upgrade":     {"hook [PreSync PostSync]", "hook [PreSync PostSync]"},
		"helm/hook: Pre-Install":                  {"hook []", "hook [PreSync]"},
		"helm/hook: test,pre-rollback":            {"hook []", "hook []"},
		"argo/hook: Sync; helm/hook: pre-install": {"hook [Sync]", "hook [PreSync]"},
		"argo/hook: Nope; helm/hook: pre-install": {"hook [PreSync]", "hook [PreSync]"},
		"helm/hook: post-install,pre-delete":      {"hook [PostSync PreDelete]", "hook [PostSync PreDelete]"},
		"argo/hook: Sync; helm/hook: pre-delete":  {"hook [Sync PreDelete]", "hook [PreDelete]"},
	} {
		job := object("Job", annotations)
		assert.Equal(t, want, [2]string{words(argoCD().Treat(job)), words(apply.Helm{}.Treat(job))}, annotations)
	}
	assert.Equal(t, "[Sync]", words(argoCD().Treat(object("CustomResourceDefinition", "helm/hook: crd-install"))))
	assert.True(t, apply.HasUnknownHelmHook(object("Job", "helm/hook: test, crd-install").Annotations))
	assert.True(t, apply.HasUnknownHelmHook(map[string]string{"helm.sh/hook": ""}))
	assert.False(t, apply.HasUnknownHelmHook(object("Job", "helm/hook: test, Post-Delete").Annotations))
}

func TestAHookIsUpdatedOnlyIfTheLastOneIsStillThere(t *testing.T) {
	for annotations, want := range map[string]bool{
		"":                   true,
		"argo/hook: PreSync": false,
		"argo/hook: PreSync; argo/hook-delete-policy: HookFailed":      true,
		"argo/hook: PreSync; argo/hook-delete-policy: Misspelt":        false,
		"argo/hook: PreSync; helm/hook-delete-policy: hook-succeeded":  false,
		"argo/hook: PostDelete; argo/hook-delete-policy: HookFailed":   false,
		"helm/hook: pre-upgrade; helm/hook-delete-policy: hook-failed": true,
	} {
		treatment := argoCD().Treat(object("Job", annotations))
		assert.Equal(t, want, treatment.Updates(treatment), annotations)
	}
}

func TestOrderGoesByPhaseWaveAndKind(t *testing.T) {
	objects := []apply.Object{
		object("Widget", ""), object("Deployment", ""), object("PriorityClass", ""), object("Secret", "argo/sync-wave: 1"),
		object("Job", "helm/hook: pre-install,post-install"), object("Pod", "helm/hook: pre-install; helm/hook-weight: 2"),
		object("Service", "helm/hook: test"), {Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", InCRDsFolder: true},
	}
	order := func(policy apply.Policy) (kinds []string) {
		for _, step := range apply.Order(policy, objects) {
			kinds = append(kinds, objects[step.Index].Kind)
		}
		return kinds
	}
	assert.Equal(t, []string{"Job", "Pod", "CustomResourceDefinition", "Deployment", "Widget", "PriorityClass", "Secret", "Job"}, order(argoCD()))
	assert.Equal(t, []string{"CustomResourceDefinition", "Job", "Pod", "PriorityClass", "Secret", "Deployment", "Widget", "Job"}, order(apply.Flux{}))
}

func TestArgoCDBringsANamespaceAndACRDAheadOfTheirFirstUser(t *testing.T) {
	late := map[string]string{"argocd.argoproj.io/sync-wave": "5"}
	objects := []apply.Object{
		{Kind: "CustomResourceDefinition", Defines: "example.com/Widget", Annotations: late}, {Kind: "Namespace", Name: "shop", Annotations: late},
		{Group: "example.com", Kind: "Widget", Namespace: "shop", Annotations: map[string]string{"argocd.argoproj.io/hook": "PreSync"}}, {Kind: "Service"},
	}
	assert.Equal(t, []apply.Step{
		{Index: 1, Phase: apply.PreSync, Stage: 1}, {Index: 0, Phase: apply.PreSync, Stage: 1}, {Index: 2, Phase: apply.PreSync, Stage: 1}, {Index: 3, Phase: apply.Sync, Stage: 2},
	}, apply.Order(argoCD(), objects))
}
