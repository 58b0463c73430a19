package apply_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
)

func TestOnlyHelmTellsAnInstallFromAnUpgradeAndRunsHooksOneByOne(t *testing.T) {
	t.Parallel()
	objects := []apply.Object{
		object("Secret", "helm/hook: pre-install"), object("Pod", "helm/hook: pre-install"), object("Job", "helm/hook: pre-upgrade,post-install"),
		object("Service", ""), object("Deployment", ""), object("ConfigMap", "helm/hook: pre-delete"),
	}
	firstStages := func(policy apply.Policy) []int {
		stages := make([]int, len(objects))
		for _, step := range apply.Order(policy, objects) {
			if stages[step.Index] == 0 {
				stages[step.Index] = step.Stage
			}
		}
		return stages
	}
	assert.Equal(t, []int{1, 1, 1, 2, 2, 0}, firstStages(argoCD()))
	assert.Equal(t, []int{1, 2, 4, 3, 3, 0}, firstStages(apply.Helm{}))
}
