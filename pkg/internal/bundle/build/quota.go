package build

import (
	"slices"
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const criticalQuotaName = "aicr-gke-critical-pods"

type resourceQuota struct {
	APIVersion string            `yaml:"apiVersion"`
	Kind       string            `yaml:"kind"`
	Metadata   map[string]string `yaml:"metadata"`
	Spec       struct {
		Hard          map[string]string `yaml:"hard"`
		ScopeSelector struct {
			MatchExpressions []quotaScope `yaml:"matchExpressions"`
		} `yaml:"scopeSelector"`
	} `yaml:"spec"`
}

type quotaScope struct {
	ScopeName string   `yaml:"scopeName"`
	Operator  string   `yaml:"operator"`
	Values    []string `yaml:"values"`
}

// addCriticalQuota adds the quota without which GKE admits no Pod of the
// system's priority classes, unless the component's own manifests have it.
func (c component) addCriticalQuota(out *content) error {
	pods := c.cluster.CriticalPods(c.Component)
	if pods == 0 || slices.ContainsFunc(slices.Concat(out.Pre, out.Objects, out.Post), func(o manifest.Object) bool {
		return o.Kind == "ResourceQuota" && o.Name == criticalQuotaName
	}) {
		return nil
	}
	quota := resourceQuota{APIVersion: "v1", Kind: "ResourceQuota", Metadata: map[string]string{"name": criticalQuotaName}}
	if c.Namespace != "" {
		quota.Metadata["namespace"] = c.Namespace
	}
	quota.Spec.Hard = map[string]string{"pods": strconv.Itoa(pods)}
	quota.Spec.ScopeSelector.MatchExpressions = []quotaScope{{"PriorityClass", "In", []string{"system-node-critical", "system-cluster-critical"}}}
	text, err := yamldoc.Encode("", quota)
	if err != nil {
		return err
	}
	objects, err := manifest.Parse("the quota for gkeCriticalPriority", text)
	out.Pre = append(out.Pre, objects...)
	return err
}
