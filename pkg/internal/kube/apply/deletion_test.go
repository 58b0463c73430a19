package apply_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
)

func TestWhatIsPrunedAndDeleted(t *testing.T) {
	const deleted, prunable, left = apply.Deleted, apply.Prunable, apply.Left
	flux := apply.Flux{Namespace: "a"}
	for name, c := range map[string]struct {
		policy          apply.Policy
		object          apply.Object
		pruned, deleted apply.Fate
	}{
		"plain":                      {argoCD(), object("Service", ""), deleted, deleted},
		"manual, without cascade":    {apply.ArgoCD{}, object("Service", ""), prunable, left},
		"CRD":                        {argoCD(), object("CustomResourceDefinition", ""), left, left},
		"options of the Application": {argoCD("Prune=false", "Delete=confirm"), object("Service", ""), left, prunable},
		"the object's own win":       {argoCD("Prune=false", "Delete=false"), object("Service", "argo/sync-options: Prune=true,Delete=true"), deleted, deleted},
		"confirming holds both":      {argoCD("Prune=false"), object("Service", "argo/sync-options: Prune=confirm"), prunable, prunable},
		"Helm's policy in Argo CD":   {argoCD(), object("Service", "helm/resource-policy: keep"), deleted, left},
		"Helm":                       {apply.Helm{}, object("CustomResourceDefinition", ""), deleted, left},
		"Argo CD's options in Flux":  {flux, object("Service", "argo/sync-options: Prune=false,Delete=false; argo/hook: Sync"), deleted, deleted},
		"hook":                       {flux, object("Job", "helm/hook: pre-install"), left, left},
		"crds folder":                {flux, apply.Object{InCRDsFolder: true}, left, left},
		"own namespace":              {flux, object("Namespace", ""), deleted, left},
	} {
		assert.Equal(t, c.pruned, c.policy.Prune(c.object, false).Fate, name)
		assert.Equal(t, c.deleted, c.policy.Delete(c.object).Fate, name)
		protected := object("Service", c.policy.Protection())
		assert.Equal(t, [2]apply.Fate{left, left}, [2]apply.Fate{c.policy.Prune(protected, false).Fate, c.policy.Delete(protected).Fate}, name)
	}
}

func TestArgoCDPrunesItsLastObjectOnlyIfAllowed(t *testing.T) {
	policy := argoCD()
	assert.Equal(t, apply.Prunable, policy.Prune(object("Service", ""), true).Fate)
	policy.Sync.Automated.AllowEmpty = true
	assert.Equal(t, apply.Deleted, policy.Prune(object("Service", ""), true).Fate)
}

func TestWhatEachSyncOrUpgradeRenews(t *testing.T) {
	const forced = "argo/sync-options: Force=true,Replace=true"
	for annotations, want := range map[string][2]bool{
		"":                              {false, false},
		forced:                          {true, false},
		"argo/sync-options: Force=true": {false, false},
		"helm/hook: pre-install":        {true, false},
		"helm/hook: pre-upgrade":        {true, true},
		"helm/hook: pre-delete":         {false, false},
		"helm/hook: pre-upgrade; helm/hook-delete-policy: hook-failed": {false, false},
	} {
		o := object("PersistentVolumeClaim", annotations)
		assert.Equal(t, want, [2]bool{argoCD().Renews(o, o), apply.Helm{}.Renews(o, o)}, annotations)
	}
	assert.False(t, argoCD("ApplyOutOfSyncOnly=true").Renews(object("Job", forced), object("Job", forced)))
}
